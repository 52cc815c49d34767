"""How large a model may be. Each limit is checked before the work that it bounds."""

SUFFIXES = (".glb", ".gltf")
MOST_BYTES = 512 << 20  # Of a model's files together.
MOST_UNPACKED_BYTES = 1 << 30  # Of the arrays that they expand to.
MOST_NODES = 100_000
MOST_PRIMITIVES = 100_000
MOST_TRIANGLES = 1_000_000  # With each copy that a node places.
MOST_VERTICES = 1_500_000
KEPT_TEXELS = 1 << 28  # Sixteen pictures of 4096 x 4096. Past this, pictures are reduced.
MOST_TEXELS = 1 << 31


class LimitError(Exception):
    """Its text follows the file's name."""


def check_limit(count: int, most: int, what: str, advice: str = "Simplify it first.") -> None:
    if count > most:
        raise LimitError(f"has {count:,} {what}; the limit is {most:,}. {advice}")
