"""GLSL declarations and vertex formats from NumPy dtypes and Python constants, so each has one source."""

from collections.abc import Mapping
from enum import Enum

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
