"""GLSL declarations and vertex formats from NumPy dtypes and Python constants, so each has one source."""

from collections.abc import Iterator, Mapping
from enum import Enum
from itertools import islice

import numpy as np

SCALARS = {"f": "float", "i": "int", "u": "uint"}
VECTORS = {"f": "vec", "i": "ivec", "u": "uvec"}
NUMBER_FORMATS = {"f": "SFLOAT", "i": "SINT", "u": "UINT"}


def member(name: str, field: np.dtype) -> str:
    """A field as a declaration. The last axes make a vector or a mat4, and one before them an array."""
    kind, shape = field.base.kind, field.shape
    if shape[-2:] == (4, 4):
        glsl_type, shape = "mat4", shape[:-2]
    elif shape and 1 < shape[-1] <= 4:
        glsl_type, shape = f"{VECTORS[kind]}{shape[-1]}", shape[:-1]
    else:
        glsl_type = SCALARS[kind]
    return f"{glsl_type} {name}" + "".join(f"[{length}]" for length in shape)


def struct(name: str, dtype: np.dtype) -> str:
    """A struct that, in scalar layout, is the dtype. Two 16-bit fields in a row share a word."""
    lines = []
    for field in dtype.names or ():
        declared = dtype[field]
        if declared.base.itemsize != 4:
            assert declared.itemsize % 4 == 0, f"{name}.{field} must fill whole words"
            declared = np.dtype(("u4", (declared.itemsize // 4,) if declared.itemsize > 4 else ()))
        lines.append(f"    {member(field, declared)};\n")
    return f"struct {name} {{\n{''.join(lines)}}};\n"


def constants(values: Mapping[str, float]) -> str:
    """Integers become `uint`s."""
    return "".join(
        f"const uint {name} = {int(value)}u;\n"
        if isinstance(value, int)
        else f"const float {name} = {value};\n"
        for name, value in values.items()
    )


def enum(members: type[Enum]) -> str:
    """`Material.BRICK` becomes `MATERIAL_BRICK`."""
    prefix = members.__name__.upper()
    return constants({f"{prefix}_{name}": member.value for name, member in members.__members__.items()})


def inputs(streams: Mapping[str, np.dtype]) -> str:
    """Vertex inputs, a location for each field in order, named `STREAM_FIELD`."""
    fields = [
        (f"{stream}_{name}", dtype[name]) for stream, dtype in streams.items() for name in dtype.names or ()
    ]
    return "".join(f"layout(location = {at}) in {member(*field)};\n" for at, field in enumerate(fields))


def vertex_format(field: np.dtype) -> str:
    """The VkFormat of a field, without its prefix."""
    channels = "RGBA"[: field.shape[0] if field.shape else 1]
    bits = field.base.itemsize * 8
    return "".join(f"{channel}{bits}" for channel in channels) + "_" + NUMBER_FORMATS[field.base.kind]


def struct_name(field: str) -> str:
    return field.title().replace("_", "")


def relayed(block: str, dtype: np.dtype) -> str:
    """A record of floats and structs of floats, whose fields become globals in any stage.

    A fragment shader gets them as flat inputs, from a vertex shader that calls `relay()`. Lavapipe reads those
    for nothing, while each float that it takes from a uniform buffer costs as much as seven multiplications.
    """
    count = dtype.itemsize // 4
    names = dtype.names or ()
    words = (f"relayed[{word // 4}][{word % 4}]" for word in range(count))
    members = [
        f"{struct_name(name)} {name}" if dtype[name].names else member(name, dtype[name]) for name in names
    ]
    values = [constructor(name, dtype[name], words) for name in names]
    floats = [f"{name}{path}" for name in names for path in float_paths(dtype[name])] + ["0.0"] * (-count % 4)
    vectors = [f"vec4({', '.join(floats[start : start + 4])})" for start in range(0, count, 4)]
    return "\n".join([
        *(struct(struct_name(name), dtype[name]) for name in names if dtype[name].names),
        "#ifdef GL_FRAGMENT_SHADER",
        f"layout(location = 1) flat in vec4 relayed[{len(vectors)}];",
        *(f"{declared} = {value};" for declared, value in zip(members, values, strict=True)),
        "#else",
        f"uniform {block} {{ {'; '.join(members)}; }};",
        "#endif",
        "#ifdef RELAYS",
        f"layout(location = 1) flat out vec4 relayed[{len(vectors)}];",
        f"void relay() {{ relayed = vec4[]({', '.join(vectors)}); }}",
        "#endif\n",
    ])  # fmt: skip


def float_paths(field: np.dtype) -> list[str]:
    """What follows a field's name to reach each of its floats, in order."""
    if field.names:
        return [f".{name}{path}" for name in field.names for path in float_paths(field[name])]
    return ["".join(f"[{at}]" for at in index) for index in np.ndindex(field.shape)]


def constructor(name: str, field: np.dtype, words: Iterator[str]) -> str:
    if field.names:
        return (
            f"{struct_name(name)}({', '.join(constructor(part, field[part], words) for part in field.names)})"
        )
    *rows, width = field.shape or (1,)
    glsl_type = member("", field).split()[0]
    vectors = [f"{glsl_type}({', '.join(islice(words, width))})" for _ in np.ndindex(*rows)]
    return f"{glsl_type}[]({', '.join(vectors)})" if rows else vectors[0]
