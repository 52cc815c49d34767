"""Puts the scenes, the shaders and their SPIR-V in the wheel, so that an install needs no compiler."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ShipShadersAndScenes(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = TemporaryDirectory()
        if version == "editable":  # A checkout reads its own folders, and compiles shaders as they change.
            return
        self._compile_shaders(Path(self._scratch.name))
        build_data["force_include"] |= {
            "scenes": "vkcity/scenes",
            "shaders": "vkcity/shaders",
            self._scratch.name: "vkcity/shaders/spirv",
        }

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()

    def _compile_shaders(self, folder: Path) -> None:
        sys.path.insert(0, self.root)
        from vkcity.errors import Error
        from vkcity.render.programs import precompile

        try:
            precompile(folder)
        except Error as error:
            sys.exit(f"Cannot build vkcity: {error}")
