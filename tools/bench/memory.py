"""The memory of this process and its children, on Linux."""

import re
from pathlib import Path


def resident_bytes() -> int:
    return _added("VmRSS")


def peak_bytes() -> int:
    return _added("VmHWM")


def _added(field: str) -> int:
    own = Path("/proc/self")
    children = (pid for task in own.glob("task/*/children") for pid in task.read_text().split())
    statuses = (
        (folder / "status").read_text() for folder in (own, *(Path("/proc", pid) for pid in children))
    )
    return sum(int(size) << 10 for status in statuses for size in re.findall(rf"{field}:\s*(\d+)", status))
