"""Shades space, then each planet's ground and air from the farthest to the nearest, then the orbits."""

import math
import struct
from operator import mul

import numpy as np

from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.drawing import Draw, Target
from vkcity.gpu.pipelines import Raster
from vkcity.gpu.resources import Image
from vkcity.render.drawing import SAME_DEPTH
from vkcity.render.feature import FrameSetup
from vkcity.render.features.planets import layouts
from vkcity.render.features.planets.layouts import AIR_TOP, BODY, PATH, PATH_SEGMENTS, SCALE_HEIGHT
from vkcity.render.samples import Pair
from vkcity.render.targets import HDR
from vkcity.render.views import half_extent, pixel_rays
from vkcity.scene.camera import Camera, Point
from vkcity.scene.planets import MOST_PLANETS
from vkcity.world.planets.quadtree import ANCHOR_STEPS
from vkcity.world.planets.relief import HIGHEST
from vkcity.world.planets.system import Ephemeris, PlanetSystem, Standing, apart, bearing

RECTANGLE = 6  # Vertices.
# A planet's rectangle lies at the depth of its far side, so the depth test tells its ground from its sky.
GROUND = Raster(depth_test="LESS_OR_EQUAL")
SKY = Raster(depth_test="GREATER", blend="premultiplied")
ORBITS = Raster(depth_test="GREATER", blend="add")
CLOUD_HEIGHT = 1.1 * HIGHEST
PATH_LIGHT = (0.05, 0.085, 0.14)
PATH_GAP = 1.5  # Radii.
PATH_ALTITUDES = (0.15, 1.0)  # Radii. The paths fade in between these.
TWILIGHT = (-0.22, -0.02)  # Sines of the sun's height, between which the stars fade out.
DUSK = (0.12, -0.25)  # Between these the exposure rises, for an eye under NIGHT_TOP radii.
NIGHT_TOP, NIGHT_EXPOSURE = 0.15, 3.2
DAYLIGHT_ALTITUDES = (6 * SCALE_HEIGHT, SCALE_HEIGHT)  # Above the first, the sky is dark by day.
# The start of a BODY, which changes in each frame.
CHANGING = struct.Struct(f"{(layouts.CAMERA.itemsize + layouts.PLANET_POSE.itemsize) // 4}f")


class PlanetShading:
    def __init__(self, setup: FrameSetup, system: PlanetSystem, distances: Image, depth: Image) -> None:
        graph, camera, self._system, self._size = setup.graph, setup.camera, system, depth.size
        self._in_order, self._paths = constant_bodies(system), np.zeros(len(system.bodies), PATH)
        self._constant = [body.tobytes()[CHANGING.size :] for body in self._in_order]
        self._gaps = np.minimum(PATH_GAP * system.radii / system.orbits, math.pi / 2).tolist()
        self.picture = graph.image(depth.size, HDR, storage=True)
        constants = {"HIGH_QUALITY": setup.is_high}
        records: list[Bindings] = [
            {"Body": graph.values(self._in_order[place : place + 1]), "distances": distances}
            for place in range(len(system.bodies))
        ]
        paths = {"Views": camera.buffer, "Paths": graph.values(self._paths, MOST_PLANETS * PATH.itemsize)}
        space = Draw("planets/shade/space", "planets/shade/space", RECTANGLE, SAME_DEPTH, records[-1])
        planets = [
            Draw("planets/shade/disc", f"planets/shade/{part}", RECTANGLE, raster, reads, constants)
            for reads in records
            for part, raster in (("ground", GROUND), ("sky", SKY))
        ]
        corners = RECTANGLE * PATH_SEGMENTS * len(self._paths)
        orbits = Draw("planets/shade/paths", "planets/shade/paths", corners, ORBITS, paths)
        with graph.section("shading"):
            graph.render([space, *planets, orbits], [Target(self.picture, clear=True)], Target(depth))

    def update(self, camera: Camera, shift: Pair, places: Ephemeris, standing: Standing) -> None:
        eye, radii, nearest = camera.eye, self._system.radii.tolist(), standing.planet
        centres, ups, sun = places.centres.tolist(), standing.ups.tolist(), places.sun.tolist()
        altitude = standing.distances[nearest] / radii[nearest] - 1
        sunward, _ = bearing(eye if tuple(sun) != eye else centres[0], sun)
        has_air = any(self._system.bodies[nearest].kind.air.gas)
        adapted = adaptation(sum(map(mul, sunward, ups[nearest])), altitude, has_air)

        width, height = half_extent(camera.fov, self._size)
        pixel, turn = 2 * height / self._size[1], (math.cos(places.turn), math.sin(places.turn))
        corner, across, down = pixel_rays(camera, self._size, shift)
        common = *corner, *across, *down, width, height, *shift, pixel, *sunward, *turn, *adapted
        far_to_near = sorted(range(len(radii)), key=lambda at: radii[at] - standing.distances[at])
        self._in_order.view(np.uint8).data[:] = b"".join(
            CHANGING.pack(*common, *pose(eye, centres[at], ups[at], radii[at], sun)) + self._constant[at]
            for at in far_to_near
        )

        shown = ramp(altitude, *PATH_ALTITUDES)
        light = [part * shown for part in PATH_LIGHT]
        self._paths[:] = [
            (apart(eye, hub), apart(hub, centre), light, gap, pixel)
            for hub, centre, gap in zip(places.hubs.tolist(), centres, self._gaps, strict=True)
        ]


def pose(eye: Point, centre: Point, up: Point, radius: float, sun: Point) -> tuple[float, ...]:
    """A PLANET_POSE record."""
    anchor = [round(part * ANCHOR_STEPS) / ANCHOR_STEPS for part in up]
    in_radii = [part / radius for part in apart(centre, eye)]
    return *anchor, sum(map(mul, anchor, anchor)) - 1, *apart(anchor, in_radii), *bearing(centre, sun)[0]


def adaptation(sun_height: float, altitude: float, has_air: bool) -> tuple[float, float]:
    """How well the stars show, and the exposure. Neither depends on earlier frames."""
    daylight = ramp(sun_height, *TWILIGHT) * ramp(altitude, *DAYLIGHT_ALTITUDES) * has_air
    night = ramp(sun_height, *DUSK) * ramp(altitude, NIGHT_TOP, 0)
    return (1 - daylight) ** 4, 1 + (NIGHT_EXPOSURE - 1) * night


def ramp(value: float, zero: float, one: float) -> float:
    return min(max((value - zero) / (one - zero), 0.0), 1.0)


def constant_bodies(system: PlanetSystem) -> np.ndarray:
    """BODY records, with all that no frame changes."""
    records = np.zeros(len(system.bodies), BODY)
    records["relief"] = [body.relief for body in system.bodies]
    records["palette"] = [body.kind.palette for body in system.bodies]
    records["air"] = [body.kind.air for body in system.bodies]
    planet = records["planet"]
    planet["radius"], planet["cloud_radius"] = system.radii, 1 + CLOUD_HEIGHT * records["relief"]["height"]
    planet["reach"] = np.maximum(planet["cloud_radius"], AIR_TOP)
    planet["site"][0] = system.site
    return records
