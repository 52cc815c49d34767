# `make run` and `make test` each set up all that they need first: see tools/setup.sh.

export VENV ?= .venv
# Containers often set this, and then each process that a test starts compiles the package again.
unexport PYTHONDONTWRITEBYTECODE
BIN := $(VENV)/bin
SCENE ?= scenes/city.toml

.PHONY: run test pytest lint format docs setup-run setup-test

# Such as: make run SCENE=city_night ARGS="--set seed=7"
run: setup-run
	$(BIN)/vkcity "$(SCENE)" $(ARGS)

# Such as: make test ARGS="tests/scene -x". Two workers take a file at a time; ARGS="-n 0" runs in one process.
# mypy uses one core, so the tests start beside it.
test: setup-test $(VENV)/node_modules/gltf-validator
	@$(MAKE) --no-print-directory -j2 lint pytest

pytest: setup-test
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest -n 2 --dist loadfile $(ARGS)

# Khronos' check of exported files. Without npm, the tests that use it are skipped.
$(VENV)/node_modules/gltf-validator: | setup-test
	@if command -v npm >/dev/null; then npm install --silent --no-save --prefix $(VENV) gltf-validator@2.0.0-dev.3.10; fi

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
