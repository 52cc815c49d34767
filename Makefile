# `make run` and `make test` each set up all that they need first: see tools/setup.sh.

export VENV ?= .venv
BIN := $(VENV)/bin
SCENE ?= scenes/city.toml

.PHONY: run test lint format docs setup-run setup-test

# Such as: make run SCENE=city_night ARGS="--set seed=7"
run: setup-run
	$(BIN)/vkcity "$(SCENE)" $(ARGS)

# Such as: make test ARGS="tests/scene -x"
test: lint
	$(BIN)/python -m pytest $(ARGS)

lint: setup-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: setup-test
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

# The JSON Schema and the key reference, from the scene's structs.
docs: setup-run
	$(BIN)/python tools/scene_reference.py

setup-run setup-test: setup-%:
	@sh tools/setup.sh $*
