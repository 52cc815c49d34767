"""Where the city's emitters stand, and the scene keys that add more."""

import numpy as np
import pytest

from vkcity import InputError, Label, World, load_scene
from vkcity.world.particles import effects


@pytest.fixture(scope="module")
def city():
    return World(load_scene("city", {"city.buildings": 4000, "interiors.radius": 0}))


@pytest.mark.parametrize(
    ("effect", "label"),
    [
        (effects.HOUSE_SMOKE, Label.BUILDING),
        (effects.DRAIN_STEAM, Label.ROAD),
        (effects.FOUNTAIN_JET, Label.STREET_FURNITURE),
    ],
    ids=["chimneys", "drains", "fountains"],
)
def test_the_citys_emitters_sit_on_their_sources(city, effect, label):
    (sources,) = (each for each in city.source.emitters if each.effect == effect)
    hits = [city.raycast(np.add(place, (0.03, 0.2, 0.02)), (0, -1, 0)) for place in sources.positions[:12]]
    sitting = [hit.label == label and hit.distance < 0.5 for hit in hits]
    assert np.mean(sitting) > 0.6 if label == Label.ROAD else all(sitting)  # A parked car may be in the way.


def test_a_city_can_have_none():
    assert not World(load_scene("city", {"city.buildings": 50, "city.particles": False})).source.emitters


def test_an_emitter_overrides_its_effect_and_finds_its_sprite_beside_the_scene(tmp_path):
    text = """city = {buildings = 50, particles = false}
        views.street = {eye = [10, 2, 20], target = [0, 0, 0]}
        [emitters.row]
        effect = "fire"
        anchor = "street"
        position = [1, 0, 0]
        copies = 2
        speed = 0
        sprite = "art/flame.png"
    """
    (tmp_path / "scene.toml").write_text(text)
    (row,) = World(load_scene(tmp_path / "scene.toml")).source.emitters
    assert row.effect == effects.FIRE._replace(
        speed=0, atlas=effects.SpriteAtlas(tmp_path / "art" / "flame.png")
    )
    assert row.positions.tolist() == [[11, 0, 20], [11, 0, 10]]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"colour": "red"}, "hexadecimal"),
        ({"color": "#ff0000"}, "Did you mean emitters.mine.colour"),
        ({"direction": (0, 0, 0)}, "direction"),
        ({"columns": 4}, "sprite"),
        ({"life": 0}, "from 0.1 to 120"),
        ({"count": 1_000_000, "copies": 2}, "limit is 1,500,000"),
    ],
)
def test_a_bad_emitter_is_named(keys, message):
    with pytest.raises(InputError, match=message):
        _ = World(load_scene("city", {"city.buildings": 1, "emitters.mine": keys})).source.emitters


def test_terrain_has_weather_and_planets_refuse_it():
    snow = {"weather.kind": "snow"}
    assert World(load_scene("terrain", snow)).source.emitters
    assert not World(load_scene("terrain")).source.emitters
    with pytest.raises(InputError, match="planets is set with emitters or weather"):
        load_scene("planets", snow)
