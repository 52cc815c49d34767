"""Colours a map's buildings by one of their properties: numbers in classes, and anything else by category."""

import difflib
import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import msgspec
import numpy as np

from vkcity.arrays import Floats, Indices, Records
from vkcity.errors import InputError
from vkcity.formats.heights import parse_height
from vkcity.formats.legends import Legend
from vkcity.formats.properties import tags_of
from vkcity.formats.tags import plain_name
from vkcity.model.materials import Pattern

# Matplotlib's viridis, less its darkest end, and Tableau 10.
RAMP = (0x482878, 0x3A548C, 0x297A8E, 0x1F9E89, 0x4EC36B, 0xA5DB36, 0xFDE725)
CATEGORIES = (0x4E79A7, 0xF28E2B, 0xE15759, 0x76B7B2, 0x59A14F, 0xEDC948, 0xB07AA1, 0xFF9DA7, 0x9C755F)
OTHER, NO_VALUE = ("Other", 0x55565A), ("No value", 0xCFCFCF)
NUMERIC_SHARE = 0.8  # A property is a number if so many of its values are. The rest count as other.
LONGEST_LABEL = 32  # Characters.

Entries = list[tuple[str, int]]


def colour_by(name: str, volumes: Records, features: Sequence[bytes]) -> Legend:
    """Paint the VOLUMEs' walls and roofs, in place. `features` are packed, and indexed by their `source`."""
    sources, building = np.unique(volumes["source"], return_inverse=True)
    values = property_values("city.colour_by", name, [features[source] for source in sources.tolist()])
    stated = np.array([value is not None for value in values])
    numbers = np.array([_number(value) for value in values])
    is_numeric = np.isfinite(numbers).sum() >= NUMERIC_SHARE * stated.sum()
    entries, chosen = _classes(numbers) if is_numeric else _categories(values)
    chosen = np.where(chosen >= 0, chosen, np.where(stated, len(entries), len(entries) + 1))
    entries += [OTHER, NO_VALUE]
    volumes["colour"] = volumes["roof_colour"] = np.array([colour for _, colour in entries])[chosen[building]]
    volumes["facade"] = Pattern.PLASTER  # Brick and glass would tint the colours.
    return Legend(_label(name), [entries[used] for used in np.unique(chosen).tolist()])


def property_values(setting: str, name: str, features: Sequence[bytes]) -> list[Any]:
    """Each feature's value, or None. The name may be spelled as any that vkcity reads may.

    `setting` is the key of the scene that names it, for an error.
    """
    key, names, values = plain_name(name), set[str](), []
    for feature in features:
        tags = tags_of(msgspec.json.decode(feature))
        names.update(tags)
        values.append(tags.get(key))
    if key not in names:
        nearest = difflib.get_close_matches(key, names, n=5, cutoff=0)
        advice = f"The nearest are: {', '.join(map(repr, nearest))}." if nearest else "They have none."
        raise InputError(f"{setting}: no building of the map has a property {name!r}. {advice}")
    return values


def _number(value: Any) -> float:
    """The value as a number, in metres if it is a length such as "40 ft"; or NaN."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return math.nan
    try:
        return number if math.isfinite(number := float(value)) else math.nan
    except (ValueError, OverflowError):
        return parse_height(value)


def _classes(numbers: Floats) -> tuple[Entries, Indices]:
    """Classes with about equal counts, or one for each of a few values; and each number's, or -1 for NaN."""
    known = numbers[np.isfinite(numbers)]
    if len(distinct := np.unique(known)) <= len(RAMP):
        starts, labels = distinct, [_printed(value) for value in distinct]
    else:
        starts = _breaks(known, distinct)
        middle = (f"{_printed(low)} to under {_printed(high)}" for low, high in pairwise(starts[1:]))
        labels = [f"Under {_printed(starts[1])}", *middle, f"{_printed(starts[-1])} or more"]
    colours = np.array(RAMP)[np.linspace(0, len(RAMP) - 1, len(starts)).round().astype(int)].tolist()
    chosen = np.where(np.isfinite(numbers), np.searchsorted(starts, numbers, side="right") - 1, -1)
    return list(zip(labels, colours, strict=True)), chosen


def _breaks(known: Floats, distinct: Floats) -> Floats:
    """Where each class starts: at quantiles, with as few digits as keep them apart."""
    shares = np.arange(1, len(RAMP)) / len(RAMP)
    for sample in (known, distinct):  # Where most are equal, the rest would otherwise share one class.
        breaks = np.unique([distinct[0], *np.quantile(sample, shares, method="higher")])
        if len(breaks) > len(RAMP) // 2:
            break
    gaps = np.diff(breaks)
    room = np.minimum(gaps, np.append(gaps[1:], np.inf))
    decimals = -np.floor(np.log10(room / 2)).astype(int)
    return np.array([breaks[0], *map(round, breaks[1:].tolist(), decimals.tolist())])


def _categories(values: list[Any]) -> tuple[Entries, Indices]:
    """The commonest values, and each value's place among them, or -1."""
    words = [None if value is None else str(value).strip() for value in values]
    counts = Counter(word for word in words if word is not None)
    common = sorted(counts, key=lambda word: (-counts[word], word))[: len(CATEGORIES)]
    places: dict[str | None, int] = {word: place for place, word in enumerate(common)}
    entries = list(zip(map(_label, common), CATEGORIES, strict=False))
    return entries, np.array([places.get(word, -1) for word in words])


def _printed(number: float) -> str:
    return f"{number:,.10g}" if abs(number) >= 10_000 else f"{number:.6g}"  # A year has no comma.


def _label(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= LONGEST_LABEL else line[: LONGEST_LABEL - 3] + "..."
