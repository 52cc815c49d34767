"""Khronos' glTF validator, which `make test` puts in the virtual environment where there is npm."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(sys.prefix) / "node_modules" / "gltf-validator"
SCRIPT = """
const [validator, file] = process.argv.slice(1);
require(validator).validateBytes(new Uint8Array(require("fs").readFileSync(file)), {maxIssues: 0})
    .then(report => console.log(JSON.stringify(report.issues.messages)));
"""
WARNING = 1  # Errors are 0.


def complaints(path):
    """The validator's errors and warnings about a file."""
    if not PACKAGE.is_dir():
        pytest.skip("gltf-validator is not installed: `make test` installs it where there is npm")
    messages = json.loads(subprocess.check_output(["node", "-e", SCRIPT, PACKAGE, path]))
    return [message for message in messages if message["severity"] <= WARNING]
