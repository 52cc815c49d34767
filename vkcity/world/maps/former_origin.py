"""Notices a scene whose metres may count from where vkcity 0.4 and earlier put a map's origin."""

import math

import numpy as np
import shapely

from vkcity.arrays import Floats
from vkcity.scene.camera import Camera
from vkcity.scene.settings import Scene
from vkcity.world.maps.town import MappedTown

SAME_PLACE = 1.0  # Metres between two origins that need no notice.
IN_TOWN = 50.0  # Metres. A point this near a building is in the town.
BURIED = 100.0  # A camera inside a building fits as badly as a point this many metres out of the town.
CLEARLY = 25.0  # Metres of misfit, a point, by which one origin must beat the other.


def origin_notice(scene: Scene, town: MappedTown) -> str | None:
    """What to tell the user, unless the scene's positions clearly fit the town better from today's origin.

    In a large town both origins may fit, and then only the user knows which was meant.
    """
    former = town.summary.get("former_origin")
    eyes, others = _positions(scene)
    if not former or scene.city.elevation or not len(eyes) + len(others):  # Nor had 0.4 any elevation.
        return None
    x, z = town.georeference.from_lonlat(*former)
    if (distance := math.hypot(x, z)) < SAME_PLACE:
        return None
    buildings, shift = shapely.STRtree(town.polygons.to_shapely()), np.array([x, 0, z])
    then, now = (_misfit(eyes + by, others + by, buildings, town) for by in (shift, 0))
    if now < then - CLEARLY:
        return None
    return (
        "This scene has positions in metres and no city.origin. vkcity 0.4 and earlier counted them from a "
        f"point {distance:,.0f} m away, and from there they fit the town "
        f"{'better' if then < now - CLEARLY else 'as well'}. If the scene is that old, add "
        f"`origin = {former}` under [city]. If not, add `origin = {list(town.georeference.origin)}`."
    )


def _positions(scene: Scene) -> tuple[Floats, Floats]:
    """N x 3 each: the cameras that the scene gives in metres, and their targets and its emitters."""
    cameras = [
        each for each in (*scene.views.values(), *scene.keyframes.values()) if isinstance(each, Camera)
    ]
    emitters = [each.position for each in scene.emitters.values() if each.anchor != "street"]
    targets = [each.target for each in cameras]
    return np.reshape([each.eye for each in cameras], (-1, 3)), np.reshape(targets + emitters, (-1, 3))


def _misfit(eyes: Floats, others: Floats, buildings: shapely.STRtree, town: MappedTown) -> float:
    """How far the points lie out of the town, in metres on average. A high camera may stand far back."""
    points = np.concatenate([eyes, others])
    places = np.asarray(shapely.points(points[:, ::2]))
    _, gaps = buildings.query_nearest(places, return_distance=True, all_matches=False)
    gaps[: len(eyes)] *= eyes[:, 1] < IN_TOWN
    eye, volume = buildings.query(places[: len(eyes)], "within")
    buried = (town.volumes["bottom"][volume] < eyes[eye, 1]) & (eyes[eye, 1] < town.volumes["top"][volume])
    return float(((gaps - IN_TOWN).clip(0).sum() + BURIED * buried.sum()) / len(points))
