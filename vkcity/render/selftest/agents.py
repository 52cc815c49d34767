"""The kernels that step and place cars and people, in a small town and far out in an endless city."""

from collections.abc import Iterator
from contextlib import closing

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from vkcity.arrays import Floats
from vkcity.gpu import transfer
from vkcity.model.plane import pairs
from vkcity.render.context import FrameContext
from vkcity.render.features.agents.commuters import commuting_movers
from vkcity.render.features.agents.movers import Cars, Followers
from vkcity.render.features.agents.outdoors import outdoor_movers
from vkcity.render.features.agents.placing import Placer
from vkcity.render.gpu_scene import GpuScene
from vkcity.render.layouts import GPU_INSTANCE, TILE
from vkcity.render.selftest.rig import Check, Rig
from vkcity.render.selftest.stepping import Step
from vkcity.scene.camera import Camera, Point
from vkcity.scene.settings import CitySettings, Scene
from vkcity.scene.traffic import TrafficSettings
from vkcity.sim.commuters.traffic_tiles import Commuters, Rules
from vkcity.sim.layouts import DETAIL_LEVELS
from vkcity.world.city.endless import Endless
from vkcity.world.city.lattice import Patch
from vkcity.world.tiles.tiling import Tiling
from vkcity.world.world import World

BUILDINGS = 400
STEPS = range(380, 440)
TIME, EYE = 47.33, (10.0, 20.0, 30.0)
FAR_EYE = (1_002_400.0, 20.0, -600.0)
TOLERANCE = 0.005  # Metres.
CLOSE_CALLS = 0.001  # The share of records in which float32 may decide a tie the other way.


def checks(rig: Rig) -> Iterator[Check]:
    with closing(GpuScene(rig.device)) as store, rig.graph() as graph:
        movers = outdoor_movers(World(Scene(city=CitySettings(BUILDINGS))), store)
        for mover in movers:
            mover.add_passes(graph)
            mover.update(FrameContext(Camera(EYE, (0, 0, 0)), TIME, hour=0))
        graph.run()
        instances = transfer.download(store.moving_page().instances.buffer, GPU_INSTANCE)
        for mover in movers:
            assert isinstance(mover, Cars | Followers)
            yield _check_placing(mover, instances[mover.first :][: mover.count], mover.positions(TIME), EYE)
            if isinstance(mover, Cars):
                yield _check_stepping(mover, rig)
    yield from _check_commuters(rig)


def _check_commuters(rig: Rig) -> Iterator[Check]:
    commuters = Commuters(
        Tiling(Endless(0), None, None, False), Rules(0, TrafficSettings(helicopters=0), Patch.about_middle(1))
    )
    with closing(GpuScene(rig.device)) as store, rig.graph() as graph:
        traffic_tiles = {
            mover: commuters.traffic_tiles_near(mover.kind, FAR_EYE, FAR_EYE[1])[:2]
            for mover in commuting_movers(commuters, store)
        }
        for mover, own in traffic_tiles.items():
            for traffic_tile in own:
                mover.lodge(traffic_tile, commuters.tile_agents(traffic_tile))
            mover.add_passes(graph)
            mover.update(FrameContext(Camera(FAR_EYE, (0, 0, 0)), TIME, hour=0))
        graph.run()
        instances = transfer.download(store.moving_page().instances.buffer, GPU_INSTANCE)
    for mover, (*_, traffic_tile) in traffic_tiles.items():
        tile_agents, lodged = commuters.tile_agents(traffic_tile), mover.lodged[traffic_tile]
        assert tile_agents and lodged
        positions, headings, _ = tile_agents.places(TIME)
        near = np.flatnonzero(np.linalg.norm(positions - FAR_EYE, axis=1) < mover.sight(0))
        placed = instances[lodged.squads["first_instance"][0] + near]
        check = _check_placing(mover, placed, positions[near], FAR_EYE)
        is_turned = mover.kind != "car" or np.allclose(placed["axis"], pairs(headings[near]), atol=TOLERANCE)
        yield Check(f"{check.name} 1,000 km out", check.passed and is_turned, check.detail)


def _check_placing(agents: Placer, instances: np.ndarray, expected: Floats, eye: Point) -> Check:
    levels = np.searchsorted(agents.until, np.linalg.norm(expected - eye, axis=1), side="right")
    shown = instances["anchor"][:, 1] == instances["position"][:, 1]
    placed = instances["position"] + np.insert(instances["tile"] * TILE, 1, 0, axis=1)
    right = (np.abs(placed - expected) < TOLERANCE).all(axis=1)
    right &= instances["mesh"] % DETAIL_LEVELS == np.minimum(levels, DETAIL_LEVELS - 1)
    wrong = np.count_nonzero(shown & ~right)
    detail = f"{wrong:,} of {np.count_nonzero(shown):,} in sight differ"
    return Check(f"placing each {agents.kind}", bool(shown.any()) and not wrong, detail)


def _check_stepping(cars: Cars, rig: Rig) -> Check:
    wrong, before = 0, cars.traffic.seek(STEPS[0] - 1, rig.shaders)
    for number in STEPS:
        expected, before = Step(cars.network, before, number).after, cars.traffic.seek(number, rig.shaders)
        for ours, theirs in zip(expected, before, strict=True):
            difference = structured_to_unstructured(ours, float) - structured_to_unstructured(theirs, float)
            wrong += int((np.abs(difference) > TOLERANCE).any(axis=1).sum())
    steps = cars.count * len(STEPS)
    return Check(
        "stepping traffic", wrong <= CLOSE_CALLS * steps, f"{wrong:,} records differ in {steps:,} cars' steps"
    )
