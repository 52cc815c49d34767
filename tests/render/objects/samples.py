"""The small town that objects are drawn in."""

from vkcity import load_scene

SIZE = (160, 120)
TOWN = {"city.buildings": 60, "city.hills": False, "city.particles": False, "render.quality": "low"}
EMPTY = {"traffic.cars": 0, "traffic.people": 0}
SNOW = {"weather.kind": "snow", "weather.strength": 0.1}  # So light that the sun still casts.


def snowy_town(hour=15.5, **render):
    settings = {f"render.{key}": value for key, value in render.items()}
    return load_scene("city", TOWN | EMPTY | SNOW | {"sky.hour": hour} | settings)
