"""A restyled city as it is drawn, against where its walls and windows are by its own records."""

import numpy as np
import pytest
from PIL import Image

from tests.render.samples import rays
from vkcity import Camera, Label, Renderer, load_scene

SIZE, BAND = (200, 200), 1.1
WINDOW = {"window_width": 0.6, "window_sill": 0.15, "window_head": 0.6}
RED, GREEN = (230, 10, 10), (10, 230, 10)


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    """The picture is red above and green below."""
    path = tmp_path_factory.mktemp("pictures") / "bands.png"
    Image.fromarray(np.repeat(np.array([[RED], [GREEN]], np.uint8), 32, axis=0)).save(path)
    bands = {"colour_texture": path, "size": [1, 2 * BAND]}
    return {
        "city": {"buildings": 12, "hills": False, "particles": False},
        "landmark": {"floors": 30},
        "interiors.radius": 0,
        "traffic": {"cars": 0, "people": 0},
        "materials": {"bands": bands, "road": bands},
        "facades.all": {"base": "ribbon", "wall": "bands", "frame_colour": "#0000ff", **WINDOW},
    }


@pytest.fixture(scope="module")
def renderer(settings):
    with Renderer(load_scene("city", settings), SIZE) as renderer:
        yield renderer


def seen(renderer, camera):
    frame = renderer.render(camera)
    with np.errstate(invalid="ignore"):
        return frame, camera.eye + rays(camera, SIZE) * frame.depth[..., None]


@pytest.mark.parametrize("distance", [15, 650])
def test_a_wall_has_its_picture_and_its_windows_near_and_far(renderer, distance):
    buildings = renderer.world.source.buildings
    record, outlines = buildings.records[buildings.records["floors"].argmax()], buildings.outlines
    edge = record["entrance_edge"]
    middle = np.insert(outlines.points[edge] + outlines.edges[edge] / 2, 1, 95)
    eye = middle + np.insert(outlines.normals[edge], 1, 0) * distance
    frame, points = seen(renderer, Camera(eye, middle, np.degrees(2 * np.arctan(6 / distance))))
    along = (points[..., ::2] - outlines.points[edge]) @ outlines.edges[edge] / outlines.lengths[edge] ** 2
    height = points[..., 1] - record["base"]
    bay, floor = along * buildings.bays[edge] % 1, height / record["floor_height"] % 1
    inset = np.minimum(0.3 - np.abs(bay - 0.5), 0.225 - np.abs(floor - 0.375))
    red, green, _ = np.moveaxis(frame.color.astype(int), 2, 0)
    is_painted = np.abs(red - green) > 30
    assert is_painted[inset > 0.04].mean() < 0.02 and is_painted[inset < -0.03].mean() > 0.75
    # A cell's size has six bits in the G-buffer, so far up a wall the bands may be out of step.
    phases = np.exp(1j * np.pi * height / BAND)[inset < -0.03]
    assert abs(np.mean(np.sign(red - green)[inset < -0.03] * phases)) > 0.55


def test_a_road_has_its_picture_under_its_markings(renderer):
    eye = np.array(renderer.view("street").eye)
    frame, _ = seen(renderer, Camera(np.add(eye, (0, 12, 0)), eye + np.array((0, 0, 0.01))))
    road = frame.color[frame.semantic == Label.ROAD].astype(int)
    shares = [np.mean(sign * (road[:, 0] - road[:, 1]) > 40) for sign in (1, -1)]
    assert min(shares) > 0.3 and np.mean(road[:, 2] > 0.8 * road.max(axis=1)) > 0.002


def test_flat_shading_shows_the_mean_colours(renderer, settings):
    with Renderer(
        load_scene("city", settings | {"render.shading": "flat"}), SIZE, world=renderer.world
    ) as flat:
        frame = flat.render(flat.view("street"))
    for label in (Label.ROAD, Label.BUILDING):
        red, green, blue = np.median(frame.color[frame.semantic == label], axis=0)
        assert abs(red - green) < 12 and blue < 20 < red
