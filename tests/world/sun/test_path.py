import datetime

import numpy as np
import pandas as pd
import pytest
from pvlib.solarposition import get_solarposition

from tests.maps import feature, square, write_map
from vkcity import InputError, World, load_scene
from vkcity.scene.overrides import parse_overrides
from vkcity.scene.settings import SkySettings
from vkcity.world.sun.path import SunPath, sun_path

HELSINKI, SYDNEY, TROMSO = (24.945, 60.17), (151.21, -33.87), (18.96, 69.65)


def by_pvlib(times, place):
    found = get_solarposition(pd.DatetimeIndex(times), place[1], place[0], altitude=0)
    up, bearing = np.radians(found[["apparent_elevation", "azimuth"]].to_numpy().T)
    return np.column_stack([np.cos(up) * np.sin(bearing), np.sin(up), -np.cos(up) * np.cos(bearing)])


def degrees_apart(first, second):
    return np.degrees(np.linalg.norm(np.subtract(first, second), axis=-1))


def town_at(folder, place, **sky):
    path = write_map(folder, [feature(square(origin=place), height=12)])
    return World(load_scene(path, {"sky": sky}))


def test_the_sun_agrees_with_pvlib_anywhere_in_three_centuries():
    random = np.random.default_rng(1)
    for _ in range(25):
        day = datetime.date(1900, 1, 1) + datetime.timedelta(int(random.integers(109_900)))
        place, hours = random.uniform((-180, -90), (180, 90)), random.uniform(0, 24, 40)
        expected = by_pvlib(pd.Timestamp(day, tz="UTC") + pd.to_timedelta(hours, "h"), place)
        # Refraction starts at once as the disc rises, so a hair's difference there is half a degree.
        is_rising = abs(np.degrees(expected[:, 1]) + 0.53) < 0.33
        assert degrees_apart(SunPath(day, *place).directions(hours), expected)[~is_rising].max() < 0.02


@pytest.mark.parametrize(
    ("place", "sky", "when"),
    [
        (HELSINKI, {"hour": 12}, "2026-03-20T12:00+02:00"),
        (HELSINKI, {"date": "2026-12-21", "hour": 12}, "2026-12-21T12:00+02:00"),
        (HELSINKI, {"date": "2026-06-21", "hour": 18}, "2026-06-21T18:00+03:00"),
        (HELSINKI, {"date": "2026-03-29", "hour": 8.5}, "2026-03-29T08:30+03:00"),  # Clocks went on at 3.
        (HELSINKI, {"date": "2026-06-21", "hour": 15, "timezone": "UTC"}, "2026-06-21T15:00+00:00"),
        (SYDNEY, {"date": "2026-12-21", "hour": 9}, "2026-12-21T09:00+11:00"),
        (TROMSO, {"date": "2026-06-21", "hour": 24}, "2026-06-22T00:00+02:00"),
    ],
)
def test_a_map_has_its_own_sun_and_clocks(tmp_path, place, sky, when):
    assert degrees_apart(town_at(tmp_path, place, **sky).sun_direction(), by_pvlib([when], place)) < 0.03


def test_a_generated_city_takes_a_place_from_its_origin():
    keys = {"city.buildings": 1, "city.origin": SYDNEY, "sky.date": "2026-06-21"}
    expected = by_pvlib(["2026-06-21T12:00+10:00"], SYDNEY)
    assert degrees_apart(World(load_scene("city", keys)).sun_direction(12), expected) < 0.03


@pytest.mark.parametrize(("zone", "noon"), [(None, 12.3), ("Asia/Tokyo", 12.3), ("Europe/Paris", 13.3)])
def test_a_world_with_no_place_has_the_seasons_of_41_degrees_north(zone, noon):
    path = sun_path(SkySettings(date=datetime.date(2026, 6, 14), timezone=zone), None, None)
    east, up, _ = path.at(noon).sun
    assert (east, np.degrees(np.arcsin(up))) == pytest.approx((0, 90 - 41 + 23.3), abs=0.06)


def test_rooms_are_lit_as_at_night_in_the_dark_and_after_work():
    def nights(path):
        return [path.at(hour).is_night for hour in (1, 6, 6.1, 12, 18.5, 18.6)]

    assert nights(SunPath()) == [True, True, False, False, False, True]
    winter, summer = (SunPath(datetime.date(2026, month, 21), *TROMSO, "Europe/Oslo") for month in (12, 6))
    assert (nights(winter), nights(summer)) == ([True] * 6, nights(SunPath()))


def test_a_date_may_be_bare_quoted_or_set(tmp_path):
    (file := tmp_path / "a.toml").write_text("sky.date = 2026-12-21")
    spellings = [parse_overrides([f"sky.date={text}"]) for text in ("2026-12-21", '"2026-12-21"')]
    scenes = [load_scene(file), *(load_scene("city", keys) for keys in spellings)]
    assert {scene.sky.date for scene in scenes} == {datetime.date(2026, 12, 21)}


@pytest.mark.parametrize(("typed", "zone"), [("utc", "UTC"), ("america/new york", "America/New_York")])
def test_a_zone_may_be_in_any_case_and_have_spaces(typed, zone):
    assert load_scene("city", parse_overrides([f"sky.timezone={typed}"])).sky.timezone == zone


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("sky.date=2026-02-30", "must be a date, as in 2026-12-21, not '2026-02-30'"),
        ("sky.date=12/06/2026", "must be a date"),
        ("sky.date=2026-12-21T09:00:00", "must be a date"),
        ("sky.date=0026-12-21", "1900 to 2200"),
        ("sky.timezone=helsinki", "Did you mean Europe/Helsinki"),
        ("sky.timezone=UTC+2", r"IANA name.*'UTC\+2'\.$"),
        ("sky.timezone=localtime", "IANA name"),
    ],
)
def test_a_bad_date_or_zone_is_refused(assignment, message):
    with pytest.raises(InputError, match=message):
        load_scene("city", parse_overrides([assignment]))
