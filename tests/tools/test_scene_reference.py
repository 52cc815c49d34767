import json
import tomllib

import jsonschema

from tools.scene_reference import SCHEMA, current_files
from vkcity.scene.loading import BUNDLED


def test_the_schema_and_the_key_reference_are_current():
    for path, text in current_files().items():
        assert path.read_text(encoding="utf-8") == text, "Run `make docs`."


def test_the_schema_takes_the_bundled_scenes_and_refuses_faults():
    validator = jsonschema.Draft202012Validator(json.loads(SCHEMA.read_text(encoding="utf-8")))
    for path in BUNDLED.glob("*.toml"):
        validator.validate(tomllib.loads(path.read_text(encoding="utf-8")))
    for wrong in ({"sed": 1}, {"sky": {"hour": 25}}, {"views": {"a": {"eye": [0, 0, 0]}}}):
        assert not validator.is_valid(wrong)
