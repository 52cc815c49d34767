"""Which kind of source a scene has."""

from vkcity.scene.settings import Scene
from vkcity.world.sources.boxes import BoxCity
from vkcity.world.sources.generated import GeneratedCity
from vkcity.world.sources.planets import PlanetSource
from vkcity.world.sources.source import WorldSource
from vkcity.world.sources.tiled import TiledCity

MOST_MADE_WHOLE = 30_000  # Buildings. A larger generated city is made by tile, round the camera.


def source_type(scene: Scene) -> type[WorldSource]:
    """Terrain needs Numba, and maps shapely and pyproj. Those are slow to import, so others do without."""
    if scene.planets:
        return PlanetSource
    if scene.terrain:
        from vkcity.world.sources.terrain import TerrainSource

        return TerrainSource
    if scene.city.boxes:
        return BoxCity
    if scene.city.footprints:
        from vkcity.world.sources.mapped import MappedCity

        return MappedCity
    return TiledCity if scene.city.endless or scene.city.buildings > MOST_MADE_WHOLE else GeneratedCity
