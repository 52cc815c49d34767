"""The declarations that are generated for the planet mesh's shader, and that planets in scenes share."""

from vkcity.gpu import glsl
from vkcity.world.planets import cube, kinds, relief

ROW_GROUP_SIZE = 64
ATLAS_COLUMNS = 3  # The faces' UVs tile the unit square.


def public_constants(module: object) -> str:
    """Every number, and tuple of numbers, that the module names in capitals."""
    named = {name: value for name, value in vars(module).items() if name.isupper()}
    vectors = "".join(
        "const {0} {1} = {0}({2});\n".format(
            f"{'u' * isinstance(value[0], int)}vec{len(value)}",
            name,
            ", ".join(f"{part}{'u' * isinstance(part, int)}" for part in value),
        )
        for name, value in named.items()
        if isinstance(value, tuple)
    )
    return vectors + glsl.constants(
        {name: value for name, value in named.items() if isinstance(value, int | float)}
    )


def generated() -> dict[str, str]:
    return {
        "generated/relief.glsl": public_constants(relief) + public_constants(cube),
        "generated/recipes.glsl": glsl.struct("Relief", relief.RELIEF)
        + glsl.struct("Palette", kinds.PALETTE),
        "generated/planet_mesh.glsl": glsl.constants(
            {"ROW_GROUP_SIZE": ROW_GROUP_SIZE, "ATLAS_COLUMNS": ATLAS_COLUMNS}
        ),
    }
