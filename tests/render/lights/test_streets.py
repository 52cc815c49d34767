"""From the street: lamps against their pools, and real rooms against faked ones."""

import numpy as np

from tests.render.lights.samples import brightness, look, office, point_on, points_of, viewed_floor
from vkcity import Label, Renderer
from vkcity.render.features.lights.feature import Lights
from vkcity.world.buildings import habits


def test_real_lamps_light_open_ground_as_their_pools_did_and_cast_shadows(renderer):
    renderer.render(street := renderer.view("street"))
    lamps = renderer.features[Lights].resident.street.candidates["position"]
    spot = lamps[np.linalg.norm(lamps - street.eye, axis=1).argmin()] * (1, 0, 1)

    def from_above(height):
        frame = renderer.render(
            look(np.add(spot, (0, height, 0.01)), spot, np.degrees(2 * np.arctan(9 / height)))
        )
        return brightness(frame), frame.semantic == Label.ROAD

    shadowed, _ = from_above(25)
    renderer.change(office(shadow_lights=0))
    (real, road), (pools, far_road) = from_above(25), from_above(70)
    assert np.ptp(np.percentile(real[road], (5, 95))) > 20
    assert np.median(np.abs(real - pools)[road & far_road]) < 4
    assert (shadowed < real - 8).sum() > 30


def test_faked_panes_are_lit_as_numpy_says():
    scene = office(others={"interiors.radius": 0})
    with Renderer(scene, (480, 270)) as renderer:
        world, buildings = renderer.world, renderer.world.source.buildings
        record = buildings.records[world.landmark]
        shape = int(np.searchsorted(buildings.shapes["building"], world.landmark))
        outlines, agreed, lit = buildings.outlines, [], []
        for edge in outlines.edges_of(np.array([shape]))[:4].tolist():
            start, way, normal = outlines.points[edge], outlines.edges[edge], outlines.normals[edge]
            middle = np.insert(start + way / 2, 1, record["floor_height"] * (record["floors"] - 5))
            frame = renderer.render(camera := look(middle + np.insert(normal, 1, 0) * 30, middle, fov=60))
            points = points_of(frame, camera)
            bay = (points[..., ::2] - start) @ way / (way @ way) * buildings.bays[edge]
            floor = (points[..., 1] - record["base"]) / record["floor_height"]
            central = (np.abs(bay % 1 - 0.5) < 0.2) & (np.abs(floor % 1 - 0.6) < 0.1)
            central &= (frame.instance == record["id"]) & (np.abs((points[..., ::2] - start) @ normal) < 0.02)
            u = habits.bay_numbers(normal, buildings.bays[edge], np.floor(bay[central]))
            lit += (
                habits.window_light(record["id"], record["facade"], u, floor[central] // 1)
                .any(axis=1)
                .tolist()
            )
            agreed += (brightness(frame)[central] > 70).tolist()
    assert 0.03 < np.mean(lit) < 0.97
    assert np.mean(np.equal(agreed, lit)) > 0.98


def test_real_rooms_are_as_bright_from_the_street_as_the_faked_ones_that_they_replace(renderer):
    floor = renderer.world.interiors.floor(viewed_floor(renderer.world)[0].building, 14)
    x0, z0, x1, _ = floor.layout.shell.bounds
    for hour in (22, 13):
        renderer.change(office(hour))
        shown = []
        for gap in (36, 42):  # Either side of the interior radius, showing the same piece of wall.
            eye, target = (point_on(floor, (x0 + x1) / 2, z, 0) for z in (z0 - gap, z0))
            shown.append(brightness(renderer.render(look(eye, target, np.degrees(2 * np.arctan(12 / gap))))))
        assert abs(shown[0].mean() / shown[1].mean() - 1) < 0.25
