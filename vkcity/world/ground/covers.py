"""What the ground is covered with, and how many metres above `Ground.height` each cover lies."""

from vkcity.model.materials import ASPHALT_COLOUR, Pattern, pack_material

KERB_HEIGHT = 0.15  # Pavements, lots and the ground floors of buildings. Roads are at 0.
ASPHALT_HEIGHT = -0.02  # Plain asphalt, just under the marked carriageways.
SHEET_HEIGHT = -0.15  # The sheet that lies under everything but water.

ASPHALT = pack_material(Pattern.ASPHALT, ASPHALT_COLOUR)
PAVEMENT = pack_material(Pattern.PAVING, 0x938F88)
KERB = pack_material(Pattern.MATTE, 0x8E8C88)
SQUARE = pack_material(Pattern.PAVING, 0x9E9588)
YARD = pack_material(Pattern.PAVING, 0x85817A)
HARD_STANDING = pack_material(Pattern.ASPHALT, 0x666460)
PARKING = pack_material(Pattern.PARKING, 0x5C5C5E)
BALLAST = pack_material(Pattern.PATH, 0x5E554C)
GARDEN = pack_material(Pattern.GRASS, 0x556C3A)
UNDERGROWTH = pack_material(Pattern.GRASS, 0x38492A)
FIELDS = pack_material(Pattern.FIELDS, 0x6A7442)
