"""Regenerates the scenes' JSON Schema and the key reference in docs/scenes.md from the scene's structs."""

import json
import re
from pathlib import Path

import msgspec

from vkcity.scene.keys import Key, all_keys
from vkcity.scene.settings import Scene

ROOT = Path(__file__).resolve().parents[1]
SCHEMA = ROOT / "scenes" / "scene.schema.json"
MANUAL = ROOT / "docs" / "scenes.md"
KEY_TABLE = re.compile(r"^\| Key \| Default \|.*\n(?:\|.*\n)*", re.MULTILINE)


def schema() -> str:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | msgspec.json.schema(Scene), indent=2) + "\n"


def key_table() -> str:
    rows = [
        f"| `{key.name}` | {default(key)} | {key.allowed} | {key.description} |"
        for key in all_keys().values()
    ]
    return "\n".join(["| Key | Default | Allowed | Meaning |", "|---|---|---|---|", *rows, ""])


def default(key: Key) -> str:
    if key.default is msgspec.NODEFAULT:
        return "required"
    return "none" if key.default is None else f"`{json.dumps(key.default)}`"


def current_files() -> dict[Path, str]:
    """What each generated file should hold."""
    manual = KEY_TABLE.sub(lambda _: key_table(), MANUAL.read_text(encoding="utf-8"), count=1)
    return {SCHEMA: schema(), MANUAL: manual}


if __name__ == "__main__":
    for path, text in current_files().items():
        path.write_text(text, encoding="utf-8")
