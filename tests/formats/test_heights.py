import json
import math
import re
from pathlib import Path

import pytest

from vkcity.formats.heights import FOOT, parse_height, parse_levels

MANUAL = (Path(__file__).parents[2] / "docs" / "maps.md").read_text(encoding="utf-8")


def test_the_manuals_table_is_true():
    rows = re.findall(r"^\| `(.+)` \| ([\d.]+) \|$", MANUAL, re.MULTILINE)
    assert len(rows) == 8
    for value, metres in rows:
        assert parse_height(json.loads(value)) == pytest.approx(float(metres), abs=1e-3)


@pytest.mark.parametrize(
    ("value", "metres"),
    [
        (" 12.5\u00a0Metres ", 12.5),
        ("40\u2019 6\u201d", 12.3444),
        ("40\u20326\u2033", 12.3444),
        ("6,125", 6.125),
        ("~9", 9),
        ("1.2E+01", 12),
        (["8", "15 m"], 15),
    ],
)
def test_heights_as_typed(value, metres):
    assert parse_height(value) == pytest.approx(metres)


def test_the_scenes_unit_applies_only_to_bare_numbers():
    assert [parse_height(value, FOOT) for value in (100, "100", "100 m")] == pytest.approx(
        [30.48, 30.48, 100]
    )


@pytest.mark.parametrize("value", [None, 0, -3, "-3", "tall", "12 floors", 9999, math.inf, True, {}, 10**400])
def test_other_values_are_no_height(value):
    assert math.isnan(parse_height(value))


def test_levels():
    assert [parse_levels(value) for value in (4, "4", "3;5", "2,5")] == [4, 4, 5, 2.5]
    assert all(math.isnan(parse_levels(value)) for value in (0, "ground", 5000, None))
