"""The boxes of cabinets and people, against the pixels that the GPU drew of them."""

import io
import json

import numpy as np
import pytest

from vkcity import Camera, Label, Renderer, load_scene
from vkcity.formats.datasets.cameras import Pose, focal_length
from vkcity.sensors.datasets.frames import DatasetRenderer
from vkcity.world.furnishing.kinds import Kind
from vkcity.world.furnishing.objects import TURNS, carried, sizes

SIDE = 200


@pytest.fixture(scope="module")
def renderer():
    overrides = {"city.buildings": 60, "city.hills": False, "render.shading": "flat"}
    with Renderer(load_scene("office", overrides), (SIDE, SIDE)) as renderer:
        yield renderer


def shoot(renderer, camera, time=0.0):
    """The boxes by id, each with the points of its pixels in its own axes, from its centre."""
    dataset = DatasetRenderer(renderer)
    files = dataset.encode(dataset.render(0, Pose(camera, time)))
    ids, depth = (np.load(io.BytesIO(files[f"{name}/000000.npy"])) for name in ("instance", "depth"))
    boxes = {box["instance"]: box for box in json.loads(files["boxes/000000.json"])}
    for box in boxes.values():
        row, column = np.nonzero(ids == box["instance"])
        x, y = (np.array([column, row]) + 0.5 - SIDE / 2) / focal_length(camera.fov, SIDE)
        points = np.column_stack([x, -y, np.ones(len(x))]) * depth[row, column, None] @ camera.basis()
        cos, sin = np.cos(np.radians(box["yaw"])), np.sin(np.radians(box["yaw"]))
        box["points"] = (points + camera.eye - box["center"]) @ [(cos, 0, sin), (0, 1, 0), (-sin, 0, cos)]
    return boxes


def test_a_dresser_and_its_shut_drawers_are_one_object(renderer):
    world = renderer.world
    floors = (
        world.interiors.floor(b, 1)
        for b in world.source.chunk.numbers.tolist()
        if 1 in world.interiors.plan(b).floors
    )
    floor = next(floor for floor in floors if Kind.DRESSER in floor.objects["kind"])
    at = floor.objects["kind"].tolist().index(Kind.DRESSER)
    dresser, drawers = floor.objects[at : at + 1], floor.objects["id"][at + 1 : at + 4].tolist()
    own = carried(np.array([(0, 0.5, 1.2), (0, 0.5, 0)]), dresser["position"], TURNS[dresser["turn"]])
    frame = floor.plan.frame
    eye, target = carried(own, np.insert(frame.origin, 1, floor.level), complex(*frame.axis)).tolist()

    # Through the narrow lens, only a drawer shows.
    for fov, shown in ((70, drawers), (3, drawers[1:2])):
        camera = Camera(eye, target, fov)
        ids, boxes = renderer.render(camera).instance, shoot(renderer, camera)
        assert set(shown) <= set(ids.ravel().tolist()) and not boxes.keys() & drawers
        box = boxes[int(dresser["id"][0])]
        assert box["pixels"] == len(box["points"]) == np.isin(ids, [*dresser["id"], *drawers]).sum()
        assert box["size"] == pytest.approx(sizes(dresser)[0], abs=2e-3)
        assert (np.abs(box["points"]) < np.divide(box["size"], 2) + 0.005).all()

    world.open(drawers[1])
    assert shoot(renderer, Camera(eye, target, 70)).keys() & drawers == {drawers[1]}


def test_a_walkers_box_touches_them_at_every_step(renderer):
    street, lengths = renderer.view("street").eye, []

    def places(time):
        renderer.render(renderer.view("street"), time)
        return renderer.agents("person")

    walker = np.linalg.norm(places(0) - street, axis=1).argmin()
    for time in np.arange(6) * 0.11:
        now, then = (places(time + later)[walker] for later in (0, 0.1))
        aside = np.cross(then - now, (0, 1, 0)) / np.linalg.norm(then - now)
        camera = Camera((now + 1.2 * aside + (0, 1, 0)).tolist(), (now + np.array([0, 1, 0])).tolist(), 100)
        people = [box for box in shoot(renderer, camera, time).values() if box["label"] == Label.PERSON]
        box = min(people, key=lambda box: np.linalg.norm(box["center"] - now))
        gaps = np.divide(box["size"], 2) - [box["points"].max(axis=0), -box["points"].min(axis=0)]
        assert gaps.min() > -0.005 and gaps[:, :2].max() < 0.05
        lengths.append(box["size"][0])
    assert min(lengths) < 0.65 < max(lengths) < 1.1


def test_a_seated_persons_box_is_low_and_holds_them(renderer):
    people = [box for box in shoot(renderer, renderer.view("room")).values() if box["label"] == Label.PERSON]
    assert any(box["size"][1] < 1.45 for box in people)
    for box in people:
        assert max(box["size"][0], box["size"][2]) < 1.1
        assert (np.abs(box["points"]) < np.divide(box["size"], 2) + 0.06).all()
