"""GLSL declarations and vertex formats from NumPy dtypes and Python constants, so each has one source."""

from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from itertools import islice
from typing import Any

import numpy as np

SCALARS = {"f": "float", "i": "int", "u": "uint"}
VECTORS = {"f": "vec", "i": "ivec", "u": "uvec"}
FROM_BITS = {"f": "uintBitsToFloat", "i": "int", "u": "uint"}
NUMBER_FORMATS = {"f": "SFLOAT", "i": "SINT", "u": "UINT"}


def member(name: str, field: np.dtype) -> str:
    """A field's GLSL declaration. The last axes make a vector or a mat4, and any before them an array."""
    kind, shape = field.base.kind, field.shape
    if shape[-2:] == (4, 4):
        glsl_type, shape = "mat4", shape[:-2]
    elif shape and 1 < shape[-1] <= 4:
        glsl_type, shape = f"{VECTORS[kind]}{shape[-1]}", shape[:-1]
    else:
        glsl_type = SCALARS[kind]
    return f"{glsl_type} {name}" + "".join(f"[{length}]" for length in shape)


def in_words(field: np.dtype) -> np.dtype:
    """The field as a shader sees it: narrower numbers stay packed in whole words."""
    if field.base.itemsize == 4:
        return field
    assert field.itemsize % 4 == 0, "a field must fill whole words"
    return np.dtype(("u4", (field.itemsize // 4,) if field.itemsize > 4 else ()))


def struct(name: str, dtype: np.dtype) -> str:
    """A GLSL struct whose scalar layout matches the dtype."""
    members = "".join(f"    {member(field, in_words(dtype[field]))};\n" for field in dtype.names or ())
    return f"struct {name} {{\n{members}}};\n"


def fetched(name: str, dtype: np.dtype) -> str:
    """For "instance": the struct `Instance`, the buffer `Instances`, and `instance_at(index)` to read it.

    The buffer is read four words at a time, through `common/texels.glsl`.
    """
    kind, texels = struct_name(name), len(as_texels(dtype).names or ())
    return "\n".join([
        '#include "common/texels.glsl"',
        f"{struct(kind, dtype)}TEXELS({kind}s);",
        f"{kind} {name}_at(uint index) {{",
        *(f"uvec4 texel{at} = texel_of({kind}s, int(index) * {texels} + {at});" for at in range(texels)),
        f"    return {from_texels(name, dtype)};",
        "}\n",
    ])  # fmt: skip


def as_texels(dtype: np.dtype) -> np.dtype:
    """The same bytes as fields of four words: texel0, texel1 and so on."""
    texels, spare = divmod(dtype.itemsize, 16)
    assert not spare, "a record must fill whole texels"
    return np.dtype([(f"texel{at}", "u4", 4) for at in range(texels)])


def from_texels(name: str, dtype: np.dtype, prefix: str = "") -> str:
    """An expression for a record's struct, from the uvec4s that are named as the fields of `as_texels`."""
    bases = (in_words(dtype[field]) for field in dtype.names or ())
    casts = [FROM_BITS[field.base.kind] for field in bases for _ in range(field.itemsize // 4)]
    words = (f"{cast}({prefix}texel{word // 4}[{word % 4}])" for word, cast in enumerate(casts))
    return constructor(name, dtype, words)


def constants(values: Mapping[str, float | tuple[float, ...]]) -> str:
    """Integers become `uint`s, and tuples vectors."""

    def declare(name: str, value: float | tuple[float, ...]) -> str:
        if isinstance(value, tuple):
            return f"const vec{len(value)} {name} = vec{len(value)}{value};\n"
        if isinstance(value, int):
            return f"const uint {name} = {int(value)}u;\n"
        return f"const float {name} = {value};\n"

    return "".join(declare(*item) for item in values.items())


def includes(parts: Mapping[str, Iterable[str]]) -> dict[str, str]:
    """Declarations by name, as the files that `#include "generated/NAME.glsl"` finds."""
    return {f"generated/{name}.glsl": "".join(texts) for name, texts in parts.items()}


def named(values: Mapping[str, Any], names: str) -> str:
    """As `constants`, for the space-separated `names` in a module's `vars()`."""
    return constants({name: values[name] for name in names.split()})


def enum(members: type[Enum]) -> str:
    """A constant for each member: `Pattern.BRICK` becomes `PATTERN_BRICK`."""
    prefix = members.__name__.upper()
    return constants({f"{prefix}_{name}": member.value for name, member in members.__members__.items()})


def inputs(streams: Mapping[str, np.dtype]) -> str:
    """Vertex inputs, a location for each field in order, named `STREAM_FIELD`."""
    fields = [(f"{key}_{name}", dtype[name]) for key, dtype in streams.items() for name in dtype.names or ()]
    return "".join(f"layout(location = {at}) in {member(*field)};\n" for at, field in enumerate(fields))


def pulled(stream: str, dtype: np.dtype, block: str) -> str:
    """Vertex pulling: the globals of `inputs`, loaded from record `STREAM_number` of a storage buffer."""

    def unpacked(name: str) -> str:
        field, stored = dtype[name], f"stored_{stream}.{name}"
        if field.base.itemsize == 4:
            return stored
        assert field.base == np.float16, "only halves are unpacked"
        words = [stored] if field.itemsize == 4 else [f"{stored}.x", f"{stored}.y"]
        return f"vec{field.shape[0]}({', '.join(f'unpackHalf2x16({word})' for word in words)})"

    kind = struct_name(stream)
    return "\n".join([
        f"{struct(kind, dtype)}readonly buffer {block} {{ {kind} {stream}_records[]; }};",
        f"{kind} stored_{stream} = {stream}_records[{stream}_number];",
        *(f"{member(f'{stream}_{name}', dtype[name])} = {unpacked(name)};" for name in dtype.names or ()),
    ])  # fmt: skip


def vertex_format(field: np.dtype) -> str:
    """The VkFormat of a field, without its prefix."""
    channels = "RGBA"[: field.shape[0] if field.shape else 1]
    bits = field.base.itemsize * 8
    return "".join(f"{channel}{bits}" for channel in channels) + "_" + NUMBER_FORMATS[field.base.kind]


def struct_name(field: str) -> str:
    return field.title().replace("_", "")


def relayed(block: str, dtype: np.dtype) -> str:
    """A uniform block of floats and structs of floats, whose fields become globals in any stage.

    With `relayed_constants`, a fragment shader gets them as flat inputs from a vertex shader that calls
    `relay()`. Lavapipe reads those for nothing, while each float from a uniform buffer costs it as much as
    seven multiplications. A compute shader loads them once, before any loop.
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
        '#include "generated/traits.glsl"',
        "#if RELAYED_CONSTANTS && defined(GL_FRAGMENT_SHADER)",
        f"layout(location = 1) flat in vec4 relayed[{len(vectors)}];",
        *(f"{declared} = {value};" for declared, value in zip(members, values, strict=True)),
        "#elif defined(GL_COMPUTE_SHADER)",
        f"uniform {block} {{ {'; '.join(members)}; }} stored;",
        *(f"{declared} = stored.{name};" for declared, name in zip(members, names, strict=True)),
        "#else",
        f"uniform {block} {{ {'; '.join(members)}; }};",
        "#endif",
        "#if RELAYED_CONSTANTS && defined(RELAYS)",
        f"layout(location = 1) flat out vec4 relayed[{len(vectors)}];",
        f"void relay() {{ relayed = vec4[]({', '.join(vectors)}); }}",
        "#else",
        "#define relay()",
        "#endif\n",
    ])  # fmt: skip


def float_paths(field: np.dtype) -> list[str]:
    """The GLSL suffixes, such as `.sun[2]`, that reach each float of a field, in order."""
    if field.names:
        return [f".{name}{path}" for name in field.names for path in float_paths(field[name])]
    return ["".join(f"[{at}]" for at in index) for index in np.ndindex(field.shape)]


def constructor(name: str, field: np.dtype, words: Iterator[str]) -> str:
    if field.names:
        parts = (constructor(part, field[part], words) for part in field.names)
        return f"{struct_name(name)}({', '.join(parts)})"
    field = in_words(field)
    *rows, width = field.shape or (1,)
    glsl_type = member("", field).split()[0]
    vectors = [f"{glsl_type}({', '.join(islice(words, width))})" for _ in np.ndindex(*rows)]
    return f"{glsl_type}[]({', '.join(vectors)})" if rows else vectors[0]
