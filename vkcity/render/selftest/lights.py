"""The binning of lights into clusters, against the distance from every light to every cell."""

from collections.abc import Iterator
from contextlib import closing

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats, Records
from vkcity.gpu import transfer
from vkcity.render.features.lights import layouts
from vkcity.render.features.lights.layouts import BIN_ROUNDING, CLUSTER, CLUSTER_LIGHTS, LIGHT, NO_LIGHT
from vkcity.render.features.lights.packing import pack_cells
from vkcity.render.features.lights.tables import LightTables
from vkcity.render.selftest.rig import Check, Rig, noise
from vkcity.world.lighting import STEP

# Lights, and cells a side. In the second they crowd past what a cluster holds.
CASES = ((5000, 72), (300, 5))
ROOM_CELLS = 6
TOLERANCE = 1e-3  # Metres, for float32.


def checks(rig: Rig) -> Iterator[Check]:
    for count, side in CASES:
        cuts = np.cumsum([0, *np.ceil(noise("cuts", side) / STEP + 5).astype(np.int64)])
        row, column = np.indices((side, side)) // ROOM_CELLS
        rooms = row * side + column
        lights = scatter(count, cuts * STEP, rooms)
        with closing(LightTables(rig.device)) as tables, rig.graph() as graph:
            grid = tables.place(np.zeros(2), (cuts, cuts), pack_cells((cuts, cuts), rooms), 1.0)
            clusters = tables.set_storey(layouts.STREET, grid, 0, lights)[1]
            tables.add_binning(graph)
            tables.start_frame()
            graph.run()
            listed = transfer.download(tables.bindings["Clusters"], CLUSTER)["lights"]
        wrong = count_wrong(listed[clusters.first :][: clusters.length], lights, cuts * STEP, rooms)
        yield Check(f"binning {count:,} lights", not wrong, f"{wrong:,} of {side * side:,} clusters differ")


def scatter(count: int, lines: Floats, rooms: NDArray[np.int64]) -> Records:
    lights = np.zeros(count, LIGHT)
    lights["position"] = noise("position", count, 3) * lines[-1]
    lights["reach"] = 0.5 + 2.5 * noise("reach", count)
    column, row = np.searchsorted(lines[1:-1], lights["position"][:, ::2]).T
    lights["rooms"] = rooms[row, column][:, None] + (0, 1) * (noise("door", count, 1) < 0.3)
    return lights[np.argsort(lights["position"][:, 0], kind="stable")]


def count_wrong(listed: NDArray, lights: Records, lines: NDArray, rooms: NDArray[np.int64]) -> int:
    gap_x, gap_z = (
        np.maximum(np.maximum(lines[:-1, None] - at, at - lines[1:, None]) - BIN_ROUNDING, 0)
        for at in lights["position"][:, ::2].T
    )
    admitted = {room: np.flatnonzero((lights["rooms"] == room).any(axis=1)) for room in np.unique(rooms)}
    wrong = 0
    for found, (row, column) in zip(listed, np.ndindex(rooms.shape), strict=True):
        own, found = admitted[rooms[row, column]], found[found != NO_LIGHT]
        spare = lights["reach"][own] - np.hypot(gap_x[column, own], gap_z[row, own])
        wanted = spare > np.where(np.isin(own, found), -TOLERANCE, TOLERANCE)
        wrong += not np.array_equal(found, own[wanted][:CLUSTER_LIGHTS])
    return wrong
