import numpy as np
import pytest
import trimesh

import vkcity
from tests import rigs
from vkcity import Camera
from vkcity.model.rotations import rotate
from vkcity.model.skeletons import POSE_FULL
from vkcity.render.features.indoor_crowd.placing import PackedTracks, PlacedTracks
from vkcity.render.regions import tile_origins
from vkcity.sensors.datasets.objects import with_posed_people
from vkcity.sim.indoors.gait import Gait, person_tracks
from vkcity.sim.indoors.tracks import TrackTable

SIZE, TIME = (160, 120), 5.0
TOWN = {"city.buildings": 150, "seed": 3, "interiors.radius": 0, "traffic.cars": 0, "render.shading": "flat"}


@pytest.fixture(scope="module")
def renderer(tmp_path_factory):
    model = rigs.mannequin(tmp_path_factory.mktemp("rig") / "own.gltf", yaw=-90, root_motion=True)
    scene = vkcity.load_scene("city", TOWN | {"traffic.person_model": str(model)})
    with vkcity.Renderer(scene, SIZE) as opened:
        yield opened


@pytest.fixture(scope="module")
def walker(renderer):
    """The id of one who walks straight on, alone, and a camera above them."""
    before, now, after = (renderer.world.agent_states("person", TIME + lag) for lag in (-1, 0, 1))
    steady = np.abs(before["velocity"] - after["velocity"]).max(axis=1) < 0.01
    steady &= (np.linalg.norm(now["velocity"], axis=1) > 1) & ~now["visiting"]
    gaps = np.sort(np.linalg.norm(now["position"][:, None] - now["position"], axis=2))[:, 1]
    one = now[(gaps * steady).argmax()]
    middle = np.add(one["position"], (0, 0.9, 0))
    return one["instance"], Camera(middle + 2 * one["velocity"] + (0.4, 1, 0.4), middle, 50)


def drawn(renderer, walker, time):
    """The frame, and the walker's mesh by NumPy's skinning, in the pose that the GPU gave them."""
    frame = renderer.render(walker[1], time)
    seen = frame.id_buffer
    [own] = instances = seen.instances[seen.ids == walker[0]]
    meshes = renderer.world.simulation.models.of("person").levels[0].meshes.posed(own["pose"] / POSE_FULL)
    points = rotate(own["rotation"], meshes.vertices["position"] * own["size"])
    points += own["position"] + tile_origins(instances)
    return frame, trimesh.Trimesh(points, meshes.indices.reshape(-1, 3), process=False)


def test_the_shader_skins_as_numpy_does_and_the_box_fits_the_pose(renderer, walker):
    frame, mesh = drawn(renderer, walker, TIME)
    expected, shows = rigs.depths(mesh, walker[1], SIZE), frame.instance == walker[0]
    assert shows.sum() > 500 and (shows != np.isfinite(expected)).sum() < 10
    assert np.quantile(np.abs(frame.depth[shows] - expected[shows]), 0.99) < 0.002
    seen = with_posed_people(frame.id_buffer, renderer.world.simulation.models)
    [box] = seen.instances[seen.ids == walker[0]]
    along_own_axes = rotate(box["rotation"] * (-1, -1, -1, 1), mesh.vertices)
    assert box["size"] == pytest.approx(np.ptp(along_own_axes, axis=0), abs=0.002)


def test_a_planted_foot_stays_where_it_is(renderer, walker):
    places = np.array([drawn(renderer, walker, TIME + lag)[1].vertices for lag in np.arange(6) * 0.04])
    moves = np.linalg.norm(np.diff(places, axis=0), axis=2)
    assert np.median(moves.min(axis=1)) < 0.001 and np.median(moves) > 0.04


def test_a_ray_meets_a_walker_at_their_own_height(renderer, walker):
    renderer.render(walker[1], TIME)
    states = renderer.world.agent_states("person", TIME)
    [one] = states[states["instance"] == walker[0]]
    hit = renderer.world.raycast(np.add(one["position"], (0, 2, 0)), (0, -1, 0))
    assert hit.instance == walker[0] and 2 - hit.distance == pytest.approx(one["size"][1], rel=0.025)


def test_feet_stay_put_indoors_at_each_persons_height(renderer):
    model = renderer.world.simulation.models.of("person")
    gaits = [Gait(number).start((0j, 0), 1) for number in (1, 2, 3)]
    for gait in gaits:
        gait.walk([(20 + 0j, 0)])
    tracks = PackedTracks.of(TrackTable.of(person_tracks(gaits), 1, 0, 600)).suiting(model)
    placed, meshes, places = PlacedTracks(tracks, 0, model.cadence), model.levels[0].meshes, []
    for time in np.arange(5, 6, 0.05):
        placed.move(time, np.zeros((6, 7)), 0)
        places.append([
            meshes.posed(each["pose"] / POSE_FULL).vertices["position"] * each["size"] + each["position"]
            for each in placed.instances
        ])  # fmt: skip
    assert np.ptp(placed.instances["size"][:, 1]) > 0.1
    assert max(map(rigs.sliding, np.swapaxes(places, 0, 1))) < 0.001
