from contextlib import closing

import numpy as np

from vkcity.gpu.device import open_device
from vkcity.gpu.graph import FrameGraph
from vkcity.render.programs import load_shaders
from vkcity.sim.fleet import starting_state
from vkcity.sim.traffic import STEPS_AT_ONCE, SteppedTraffic


def test_stepped_cars_catch_up_a_few_steps_a_frame_to_where_a_seek_takes_them(plan):
    start, shaders, goal = starting_state(plan.network, plan.ids("car", 50), plan.seed), load_shaders(), 330
    with (
        closing(SteppedTraffic(device := open_device(), plan.network, start)) as late,
        closing(SteppedTraffic(device, plan.network, start)) as other,
        FrameGraph(device, shaders) as graph,
    ):
        late.add_steps(graph)
        steps = [0]
        for _ in range(45):
            late.approach(goal, shaders)
            graph.run()
            steps.append(late.step)
        assert steps[-1] == goal and np.diff(steps).max() == STEPS_AT_ONCE
        assert np.array_equal(late.poses(goal, 0.05, shaders), other.poses(goal, 0.05, shaders))
