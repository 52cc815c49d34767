"""Sorts passes into levels of the dependency graph, so that one barrier serves all the passes of a level.

Every page's culling then runs stage by stage, all uploads come first, and shadows overlap other work.
"""

from collections import defaultdict
from collections.abc import Sequence

from vkcity.gpu.passes import Pass
from vkcity.gpu.resources import Resource


def levels(passes: Sequence[Pass]) -> list[list[Pass]]:
    """The passes by level, each in the first level after its dependencies. Within a level, order is kept."""
    placed: dict[Pass, int] = {}
    # For each resource: the first level that may read it, the first that may change it, and its layout.
    free: dict[Resource, tuple[int, int, str]] = {}
    for step in passes:
        level = max([0, *(placed.get(earlier, 0) for earlier in step.recorded_after)])
        for resource, (_, writes, layout) in step.needs.items():
            to_read, to_change, before = free.get(resource) or (0, 0, layout)
            level = max(level, to_change if writes or layout != before else to_read)
        placed[step] = level
        for resource, (_, writes, layout) in step.needs.items():
            to_read, to_change, before = free.get(resource) or (0, 0, layout)
            if writes:
                to_read = level + 1
            elif layout != before:  # The transition comes with this level's barrier.
                to_read = level
            free[resource] = to_read, max(to_change, level + 1), layout
    grouped = defaultdict(list)
    for step, level in placed.items():
        grouped[level].append(step)
    return [grouped[level] for level in sorted(grouped)]
