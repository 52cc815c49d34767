"""Which of a map's buildings a facade style names, by id or by a property."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Mask, Records
from vkcity.errors import InputError
from vkcity.scene.fields import listed
from vkcity.scene.materials import FacadeSettings
from vkcity.world.buildings.footprints import id_of_footprint
from vkcity.world.maps.buildings.themes import property_values

YES_OR_NO = {"true": "yes", "false": "no"}


def named_buildings(
    facades: Mapping[str, FacadeSettings], volumes: Records, features: Sequence[bytes], seed: int
) -> NDArray[np.bool_]:
    """For each style and each building of the VOLUMEs, whether it meets the style's `ids` and `property`."""
    sources = volumes["source"][np.flatnonzero(np.diff(volumes["building"], prepend=-1))]
    own = [features[source] for source in sources.tolist()]
    named = np.ones((len(facades), len(sources)), bool)
    has_ids = any(listed(given.ids) for given in facades.values())
    spellings = _spellings(own, id_of_footprint(seed, sources)) if has_ids else np.zeros(0)
    for row, (name, given) in zip(named, facades.items(), strict=True):
        if ids := listed(given.ids):
            row &= _with_ids(f"facades.{name}.ids", ids, spellings)
        if given.property:
            found = property_values(f"facades.{name}.property", given.property, own)
            row &= _with_values(f"facades.{name}.values", listed(given.values), found)
    return named


def _spellings(features: Sequence[bytes], instances: NDArray[np.uint32]) -> NDArray:
    """Three names for each building: its id in the map, that without any "way/", and its instance id."""
    ids = [str(msgspec.json.decode(each).get("id")) for each in features]
    return np.array([ids, [each.rpartition("/")[2] for each in ids], instances.astype(str).tolist()], object)


def _with_ids(key: str, ids: Sequence[object], spellings: NDArray) -> Mask:
    wanted = {str(each).strip() for each in ids}
    if absent := sorted(wanted.difference(spellings.flat)):
        raise InputError(
            f"{key}: the map has no building {absent[0]!r}. Its ids are like {spellings[0, 0]!r}."
        )
    return np.array([not wanted.isdisjoint(names) for names in spellings.T])


def _with_values(key: str, values: Sequence[Any], found: list[Any]) -> Mask:
    """A list of values that no building has is taken for a misspelling."""
    words = [None if each is None else _word(each) for each in found]
    wanted = set(map(_word, values)) if values else set(words) - {None}
    if wanted.isdisjoint(words):
        some = ", ".join(sorted(set(filter(None, words)))[:10])
        raise InputError(f"{key}: no building of the map has one of these values. Some that it has: {some}.")
    return np.array([each in wanted for each in words])


def _word(value: Any) -> str:
    """The same text for 1990, 1990.0 and "1990", and for true and "Yes"."""
    word = str(value).strip().casefold().removesuffix(".0")
    return YES_OR_NO.get(word, word)
