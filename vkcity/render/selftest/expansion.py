"""Objects made into instances on the GPU, against the instances that NumPy makes of the same records."""

from collections.abc import Iterator

import numpy as np

from vkcity.gpu import transfer
from vkcity.model.polygons import spread
from vkcity.model.rotations import headings_of
from vkcity.render.features.interiors.expansion import MOST_RUNS, Expander
from vkcity.render.layouts import EXPANSION, GPU_INSTANCE, REGION_SIZE
from vkcity.render.selftest.rig import Check, Rig, noise
from vkcity.world.furnishing import OBJECT, TURNS, Kind, sizes
from vkcity.world.furnishing.catalogue import MESH_NUMBERS
from vkcity.world.furnishing.objects import carried
from vkcity.world.furnishing.palette import PALETTE

RUNS = MOST_RUNS + 9  # More than one dispatch takes.
TOLERANCE = 1e-4


def checks(rig: Rig) -> Iterator[Check]:
    runs = np.zeros(RUNS, EXPANSION)
    runs["count"], runs["building_index"] = 1 + noise("count", RUNS) * REGION_SIZE, np.arange(RUNS)
    runs["first_instance"] = np.arange(RUNS) * REGION_SIZE
    runs["origin"], runs["tile"] = noise("origin", RUNS, 3) * 99, (-3, 7)
    ways = np.exp(2j * np.pi * noise("axis", RUNS))
    runs["axis"] = ways.view(np.float64).reshape(-1, 2)
    run, place = spread(runs["count"])
    objects = np.zeros(len(run), OBJECT)
    limits = {"position": 50, "id": 2**32, "size": 2**16, "room": 2**16}
    limits |= {"kind": max(Kind), "turn": len(TURNS), "colours": len(PALETTE)}
    for name, limit in limits.items():
        objects[name] = noise(name, *objects[name].shape) * limit
    with rig.graph() as graph:
        instances = graph.buffer(RUNS * REGION_SIZE * GPU_INSTANCE.itemsize)
        Expander(graph, instances).expand(objects, runs)
        made = transfer.download(instances, GPU_INSTANCE)[run * REGION_SIZE + place]
    position = carried(objects["position"], runs["origin"][run], ways[run])
    expected = {
        **dict.fromkeys(("position", "anchor"), position),
        **{name: runs[name][run] for name in ("tile", "building_index")},
        **dict.fromkeys(("grid", "pose", "hidden"), np.zeros(1)),
        "size": sizes(objects),
        "mesh": MESH_NUMBERS[objects["kind"]],
        "seed": objects["id"],
        "material": PALETTE[objects["colours"]],
    }
    wrong = [name for name, values in expected.items() if not np.allclose(made[name], values, 0, TOLERANCE)]
    if not np.allclose(headings_of(made), TURNS[objects["turn"]] * ways[run], 0, TOLERANCE):
        wrong.append("rotation")
    detail = f"{len(objects):,} objects; fields that differ: {wrong or 'none'}"
    yield Check("object expansion", not wrong, detail)
