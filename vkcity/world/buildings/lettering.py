"""The words on shop signs, in a block alphabet three cells wide and five high."""

import re
from functools import cache
from itertools import groupby

from vkcity.model.builder import fit
from vkcity.model.meshes import Meshes
from vkcity.world.buildings.front_models import panels

WORDS = (
    "CAFE", "BOOKS", "DELI", "BAR", "SHOES", "HOTEL", "BAKERY", "FLORIST", "TAILOR", "SUSHI", "TOYS",
    "BISTRO", "RECORDS", "GROCER", "BIKES", "TEA",
)  # fmt: skip
GLYPHS = {  # Rows from the top.
    "A": "### #.# ### #.# #.#",
    "B": "##. #.# ##. #.# ##.",
    "C": "### #.. #.. #.. ###",
    "D": "##. #.# #.# #.# ##.",
    "E": "### #.. ##. #.. ###",
    "F": "### #.. ##. #.. #..",
    "G": "### #.. #.# #.# ###",
    "H": "#.# #.# ### #.# #.#",
    "I": "### .#. .#. .#. ###",
    "K": "#.# #.# ##. #.# #.#",
    "L": "#.. #.. #.. #.. ###",
    "O": "### #.# #.# #.# ###",
    "R": "### #.# ##. #.# #.#",
    "S": "### #.. ### ..# ###",
    "T": "### .#. .#. .#. .#.",
    "U": "#.# #.# #.# #.# ###",
    "Y": "#.# #.# ### .#. .#.",
}
ROWS = 5
ADVANCE = 4


def cells_across(word: str) -> int:
    return ADVANCE * len(word) - 1


def strokes(word: str) -> list[tuple[int, int, int, int]]:
    """Rectangles that do not overlap, as left, right, bottom and top, in cells."""
    found = []
    for place, letter in enumerate(word):
        left, top = place * ADVANCE, ROWS
        for row, alike in groupby(GLYPHS[letter].split()):
            bottom = top - len(list(alike))
            found += [(left + run.start(), left + run.end(), bottom, top) for run in re.finditer("#+", row)]
            top = bottom
    return found


@cache
def word_meshes() -> Meshes:
    """A mesh for each of WORDS, filling the front of the unit box."""
    meshes = []
    for word in WORDS:
        half = cells_across(word) / 2
        centred = [(left - half, right - half, bottom, top) for left, right, bottom, top in strokes(word)]
        meshes.append(fit([panels(centred, 0.5)], (2 * half, ROWS, 1)))
    return Meshes.join(meshes)
