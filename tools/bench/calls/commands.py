"""The commands' lines, each timed as a whole process, with the interpreter's start and exit."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import vkcity
from vkcity import Error

VILLAGE = "city --set seed=7 --set city.buildings=200"
CITY = "city --set seed=7 --set city.buildings=25000"
FIRST_FRAME = "render city -o out.jpg"  # JPEG is the quickest picture to write.
SQUARE_KILOMETRE_OF_SUN = f"sun {CITY} --set sky.date=2026-06-21 --area -500,-500,500,500 --cell 1 -o out.png"
BUDGETS_S = {FIRST_FRAME: 2, SQUARE_KILOMETRE_OF_SUN: 30}

# The small and the large line. A word such as @volume stands for a file that `Inputs` makes.
COMMANDS = {
    "vkcity --help": ("--help", None),
    "vkcity doctor": ("doctor", None),
    "vkcity selftest": ("selftest", None),
    "vkcity show": (f"show {VILLAGE} --size 320x180", f"show {CITY} --view street"),
    "vkcity render city": (None, FIRST_FRAME),
    "vkcity render, PNG": (
        f"render {VILLAGE} --size 320x180 -o out.png",
        f"render {CITY} --size 3840x2160 -o out.png",
    ),
    "vkcity render, terrain": (
        "render terrain --size 320x180 -o out.png",
        "render terrain --set seed=7 -o out.png",
    ),
    "vkcity render, planets": (
        "render planets --size 320x180 -o out.png",
        "render planets --set seed=7 -o out.png",
    ),
    "vkcity render, map": ("render @map --size 320x180 -o out.png", "render @map -o out.png"),
    "vkcity render, video": (
        f"render {VILLAGE} --size 320x180 --seconds 1 -o out.mp4",
        f"render {CITY} --seconds 1 -o out.mp4",
    ),
    "vkcity bench": (
        f"bench {VILLAGE} --size 320x180 --frames 5",
        f"bench {CITY} --frames 10 --plot out.png",
    ),
    "vkcity compare": ("compare @capture @capture", "compare @capture @capture"),
    "vkcity info": (f"info {VILLAGE}", "info city --set seed=7 --set city.buildings=300000"),
    "vkcity info, map": ("info @map", "info @map"),
    "vkcity dataset": (
        f"dataset {VILLAGE} --size 320x180 --frames 3 -o out",
        f"dataset {CITY} --frames 3 --poses streets -o out",
    ),
    "vkcity export, city": (f"export {VILLAGE} -o out.glb", f"export {CITY} -o out.glb"),
    "vkcity export, building": (
        f"export {VILLAGE} --building 300,300 -o out.glb",
        "export office --building room -o out.glb",
    ),
    "vkcity export, terrain": (
        "export terrain --resolution 64 -o out.glb",
        "export terrain --set seed=7 --resolution 512 -o out.glb",
    ),
    "vkcity export, planets": (
        "export planets --resolution 32 -o out.glb",
        "export planets --resolution 400 -o out.glb",
    ),
    "vkcity sun": (f"sun {VILLAGE} --area 0,0,100,100 -o out.png", SQUARE_KILOMETRE_OF_SUN),
    "vkcity mesh, glTF": ("mesh @scan --level 300 -o out.glb",) * 2,
    "vkcity mesh, OBJ": ("mesh @scan --level 300 -o out.obj",) * 2,
    "vkcity trim": ("trim @sprite", "trim @sprite --grid 8x8 --mip 2 --preview out.png"),
}
ENVIRONMENT = {
    "PYTHONDONTWRITEBYTECODE": "",
    "DISPLAY": "",  # So `show` writes a picture and ends.
    "WAYLAND_DISPLAY": "",
    "PYTHONPATH": str(Path(vkcity.__file__).parents[1]),
}


def seconds_to_run(arguments: list[str]) -> float:
    """It runs in a new folder, which is removed with what it writes."""
    command, variables = [sys.executable, "-m", "vkcity", *arguments], os.environ | ENVIRONMENT
    with TemporaryDirectory() as folder:
        start = perf_counter()
        result = subprocess.run(command, capture_output=True, text=True, cwd=folder, env=variables)
        if result.returncode:
            raise Error(f"vkcity {' '.join(arguments)} failed. {result.stderr.strip()}")
        return perf_counter() - start
