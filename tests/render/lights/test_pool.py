"""The ranking and the pool's book-keeping, with no GPU."""

import numpy as np

from vkcity import Camera
from vkcity.render.features.lights.pool import ShadowPool, SlotState
from vkcity.render.features.lights.ranking import CANDIDATE, rank

SIZE = (160, 90)


def ceiling(side=12):
    lights = np.zeros(side * side, CANDIDATE)
    x, z = (np.indices((side, side)).reshape(2, -1) - (side - 1) / 2) * 3
    lights["position"] = np.column_stack([x, np.full(len(x), 2.7), z])
    lights["key"], lights["axis"], lights["half_size"] = np.arange(len(x)) + 1, (1, 0), np.inf
    lights["reach"], lights["depth"], lights["limit"] = 3.4, 2.75, 20
    return lights


def looking(angle, x=0.0):
    return Camera((x, 1.6, 0), (x + np.sin(angle), 1.6, -np.cos(angle)))


def weights_of(lights, camera):
    best, weights = rank(lights, camera, SIZE, 16)
    return np.bincount(best["key"].astype(int), weights, len(lights) + 1)


def test_near_lights_in_view_rank_first_and_ties_break_by_key():
    lights = ceiling()
    best = rank(lights, looking(0), SIZE, 16).best
    assert len(best) == 16
    assert np.abs(best["position"][:4, ::2]).max() == 1.5
    assert best["position"][:, 2].mean() < -2
    assert np.array_equal(rank(lights[::-1], looking(0), SIZE, 16).best["key"], best["key"])


def test_shadows_fade_and_never_pop():
    lights = ceiling()
    weights = np.array([weights_of(lights, looking(step / 900, step / 300)) for step in range(1500)])
    assert ((weights.min(axis=0) == 0) & (weights.max(axis=0) == 1)).sum() > 8
    assert np.abs(np.diff(weights, axis=0)).max() < 0.1


def test_turning_away_and_back_redraws_nothing():
    lights, pool = ceiling(), ShadowPool(32)
    views = (looking(angle) for angle in (0, np.pi, 0, np.pi))
    redrawn = [len(pool.claim(pool.assign_slots(rank(lights, view, SIZE, 16).best))) for view in views]
    assert redrawn[0] == 16 > redrawn[1] > 0 == redrawn[2] == redrawn[3]
    assert np.bincount(pool.states)[SlotState.KEPT] == redrawn[1]


def test_a_full_pool_gives_up_the_map_that_has_been_longest_unused():
    lights, pool = ceiling(), ShadowPool(4)
    frames = ([0, 1], [2, 3], [0, 4], [0, 3], [1, 3])
    assert [len(pool.claim(pool.assign_slots(lights[frame]))) for frame in frames] == [2, 2, 1, 0, 1]


def test_a_change_touches_only_the_maps_that_reach_it_even_while_they_are_kept():
    lights, pool = ceiling(), ShadowPool(144)
    slots = pool.assign_slots(lights)
    pool.claim(slots)
    pool.claim(slots[:0])
    pool.changed((-0.1, 3.0, -0.1), (0.1, 4.0, 0.1))
    pool.changed((-0.1, -2.0, -0.1), (0.1, -0.3, 0.1))
    pool.changed((5.9, 0.0, -0.1), (6.1, 1.8, 0.1))
    touched = pool.holders["position"][pool.claim(slots)]
    assert sorted(touched[:, ::2].tolist()) == [[4.5, -1.5], [4.5, 1.5], [7.5, -1.5], [7.5, 1.5]]


def test_a_limited_claim_draws_blank_maps_first_and_starves_none():
    pool = ShadowPool(8)
    slots = pool.assign_slots(ceiling()[:5])
    assert pool.claim(slots, 2).tolist() == slots[:2].tolist()
    assert pool.is_drawn(slots).tolist() == [True, True, False, False, False]
    for expected in ([2, 3], [4, 0], [1, 2]):
        pool.forget()
        assert pool.claim(slots, 2).tolist() == slots[expected].tolist()
    assert not pool.is_current(slots)
    assert len(pool.claim(slots)) == 3
    assert pool.is_current(slots)


def test_what_moves_indoors_touches_no_street_lamp():
    lights, pool = ceiling(2), ShadowPool(4)
    lights["indoors"] = True, True, False, False
    slots = pool.assign_slots(lights)
    pool.claim(slots)
    for indoors, expected in ((True, 2), (False, 4)):
        pool.changed([(0, 0, 0), (50, 0, 0)], [(1, 1, 1), (51, 1, 1)], np.array([indoors, not indoors]))
        assert pool.claim(slots).tolist() == slots[:expected].tolist()


def test_a_map_of_still_instances_outlasts_what_moves_but_not_a_door_or_its_slot():
    lights, pool = ceiling(), ShadowPool(2)
    lights["indoors"] = True
    slots, box = pool.assign_slots(lights[[0, -1]]), np.array([[(-17, 0, -17)], [(-16, 1, -16)]], float)
    assert len(pool.claim_stills(pool.claim(slots))) == 2
    pool.changed(*box, indoors=True)
    assert (stale := pool.claim(slots)).tolist() == [slots[0]] and not len(pool.claim_stills(stale))
    pool.changed(*box, indoors=True)
    pool.rebuilt(*box)  # While the map itself is stale already.
    assert pool.claim_stills(pool.claim(slots)).tolist() == [slots[0]]
    assert len(pool.claim_stills(pool.claim(pool.assign_slots(lights[[5]])))) == 1
