"""The kernels that place cars and people, in a small town and far out in an endless city."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace

import numpy as np

from vkcity.arrays import Records
from vkcity.gpu import transfer
from vkcity.model.plane import pairs
from vkcity.model.rotations import facing, tilted
from vkcity.render.feature import Features
from vkcity.render.features.agents.feature import Agents
from vkcity.render.features.agents.outdoor_crowd import OutdoorCrowd
from vkcity.render.features.agents.placers import GroupPlacer
from vkcity.render.features.agents.placing import Placer
from vkcity.render.gpu_scene import GpuScene
from vkcity.render.layouts import GPU_INSTANCE
from vkcity.render.regions import tile_origins
from vkcity.render.selftest.rig import Check, Rig
from vkcity.scene.camera import Camera, Point
from vkcity.scene.settings import CitySettings, Scene
from vkcity.scene.traffic import TrafficSettings
from vkcity.sim.commuters.traffic_tiles import Commuters, Rules
from vkcity.sim.layouts import DETAIL_LEVELS
from vkcity.sim.models import AgentModels
from vkcity.sim.timetables import AgentPlaces
from vkcity.world.city.endless import Endless
from vkcity.world.city.lattice import Patch
from vkcity.world.tiles.tiling import Tiling
from vkcity.world.world import World

BUILDINGS, RELIEF = 400, 30.0
TIME, EYE = 47.33, (10.0, 20.0, 30.0)
FAR_EYE = (1_002_400.0, 20.0, -600.0)
TOLERANCE = 0.005  # Metres.


def checks(rig: Rig) -> Iterator[Check]:
    world = World(Scene(city=CitySettings(BUILDINGS, relief=RELIEF)))
    with closing(GpuScene(rig.device)) as scene, ExitStack() as cleanup:
        placers = Features([Agents], world, scene, cleanup).load()[Agents].placers
        instances = _placed(rig, placers, EYE)
        for placer in placers:
            assert isinstance(placer, GroupPlacer)
            own = instances[placer.first :][: len(placer.group.instances)]
            yield _check_placing(placer, own, placer.group.places(TIME), EYE)
    yield from _check_commuters(rig, world.simulation.models)


def _placed(rig: Rig, placers: Sequence[Placer], eye: Point) -> Records:
    context = rig.context(Camera(eye, (0, 0, 0)), TIME, hour=0)
    context = replace(context, frozen=context.camera)  # So that agents are placed all round.
    with rig.graph() as graph:
        for placer in placers:
            placer.add_passes(graph)
            placer.choose(context)
            placer.update(context)
        graph.run()
        return transfer.download(placers[0].page.instances.buffer, GPU_INSTANCE)


def _check_commuters(rig: Rig, models: AgentModels) -> Iterator[Check]:
    rules = Rules(0, TrafficSettings(helicopters=0), Patch.about_middle(1))
    commuters = Commuters(Tiling(Endless(0), None, None, False), rules)
    with closing(GpuScene(rig.device)) as scene, ExitStack() as cleanup:
        crowds = [OutdoorCrowd(kind, models.of(kind), scene, cleanup) for kind in commuters.kinds]
        for crowd in crowds:
            for tile in commuters.tiles_near(crowd.kind, FAR_EYE, FAR_EYE[1])[:2]:
                crowd.add_tile(tile, commuters.group(tile))
        instances = _placed(rig, crowds, FAR_EYE)
    for crowd in crowds:
        *_, (tile, resident) = crowd.resident.items()
        group = commuters.group(tile)
        assert group and resident
        places = group.places(TIME)
        near = np.flatnonzero(np.linalg.norm(places.positions - FAR_EYE, axis=1) < crowd.until[-1])
        placed = instances[resident.squads.records["first_instance"][0] + near]
        check = _check_placing(crowd, placed, AgentPlaces._make(each[near] for each in places), FAR_EYE)
        yield Check(f"{check.name} 1,000 km out", check.passed, check.detail)


def _check_placing(agents: Placer, instances: np.ndarray, expected: AgentPlaces, eye: Point) -> Check:
    levels = np.searchsorted(agents.until, np.linalg.norm(expected.positions - eye, axis=1), side="right")
    shown = (instances["anchor"][:, 1] == instances["position"][:, 1]) & (levels < DETAIL_LEVELS)
    placed = instances["position"] + tile_origins(instances)
    right = (np.abs(placed - expected.positions) < TOLERANCE).all(axis=1)
    if agents.kind == "car":  # The kernel eases the others round their corners.
        turned, wanted = instances["rotation"], tilted(facing(pairs(expected.headings)), expected.grades)
        right &= np.minimum(*(np.abs(turned + way * wanted).max(axis=1) for way in (-1, 1))) < TOLERANCE
    right &= instances["mesh"] % DETAIL_LEVELS == np.minimum(levels, DETAIL_LEVELS - 1)
    wrong = np.count_nonzero(shown & ~right)
    detail = f"{wrong:,} of {np.count_nonzero(shown):,} in sight differ"
    return Check(f"placing each {agents.kind}", bool(shown.any()) and not wrong, detail)
