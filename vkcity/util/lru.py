"""A least-recently-used (LRU) cache in an OrderedDict, for values that are slow to make."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


def lru_get(kept: OrderedDict[Any, T], key: Hashable, make: Callable[[], T], most: int) -> T:
    if key in kept:
        kept.move_to_end(key)
        return kept[key]
    made = kept[key] = make()
    if len(kept) > most:
        kept.popitem(last=False)
    return made
