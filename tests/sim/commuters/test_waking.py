from contextlib import closing

import numpy as np

from vkcity.gpu.device import open_device
from vkcity.gpu.graph import FrameGraph
from vkcity.render.programs import load_shaders
from vkcity.sim.fleet import starting_state
from vkcity.sim.traffic import STEPS_AT_ONCE, SteppedTraffic


def test_stepped_cars_catch_up_a_few_steps_a_frame_to_where_a_seek_takes_them(town):
    cars, goal = town.simulation.groups["car"], 330
    start = starting_state(cars.tables, cars.instances["id"][:50], np.uint32(1))
    with (
        closing(SteppedTraffic(device := open_device(), cars.tables, start)) as late,
        closing(SteppedTraffic(device, cars.tables, start)) as other,
        FrameGraph(device, load_shaders()) as graph,
    ):
        late.add_steps(graph)
        steps = [0]
        for _ in range(45):
            late.approach(goal)
            graph.run()
            steps.append(late.step)
        assert steps[-1] == goal and np.diff(steps).max() == STEPS_AT_ONCE
        assert all(map(np.array_equal, late.read(goal), other.read(goal)))
