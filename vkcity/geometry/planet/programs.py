"""Generated GLSL for the planet mesh's shader. Planets in scenes use it too."""

from vkcity.gpu import glsl
from vkcity.world.planets import cube, kinds, relief

ROW_GROUP_SIZE = 64
ATLAS_COLUMNS = 3  # The faces' UVs tile the unit square.


def public_constants(module: object) -> str:
    """GLSL for every number, and tuple of numbers, that the module names in capitals."""
    named = {name: value for name, value in vars(module).items() if name.isupper()}
    texts = []
    for name, value in named.items():
        if isinstance(value, tuple) and isinstance(value[0], int):
            kind = f"uvec{len(value)}"
            texts.append(f"const {kind} {name} = {kind}({', '.join(f'{part}u' for part in value)});\n")
        elif isinstance(value, int | float | tuple):
            texts.append(glsl.constants({name: value}))
    return "".join(texts)


def generated() -> dict[str, str]:
    return glsl.includes({
        "relief": map(public_constants, (relief, cube)),
        "recipes": [glsl.struct("Relief", relief.RELIEF), glsl.struct("Palette", kinds.PALETTE)],
        "planet_mesh": [glsl.named(globals(), "ROW_GROUP_SIZE ATLAS_COLUMNS")],
    })  # fmt: skip
