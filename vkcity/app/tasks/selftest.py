"""Runs the self-test's checks, prints each result, and writes the report."""

import json
import platform
from pathlib import Path
from typing import Any

from vkcity import __version__
from vkcity.errors import Error
from vkcity.formats.outputs import write_whole
from vkcity.gpu.device import open_device
from vkcity.render import selftest
from vkcity.render.selftest import Check, pictures


def run_checks(report: Path | None, device: str | None, validate: bool) -> None:
    opened = open_device(device, validate)
    print(f"{opened.name}, {opened.adapter.driver}", flush=True)
    checks: list[Check] = []
    views: list[dict[str, Any]] = []
    earlier = len(opened.messages)

    def note(check: Check) -> None:
        print(f"{'ok' if check.passed else 'FAILED':6}  {check.name}: {check.detail}", flush=True)
        checks.append(check)

    for check in selftest.run(device, validate):
        note(check)
    for verdict, figures in pictures.run(device, validate) if report else ():
        views.append(figures)
        if verdict:
            note(verdict)
        else:
            print(f"{'':6}  {figures['scene']}, tour: {pictures.speed(figures)}", flush=True)
    if validate:
        messages = opened.messages[earlier:]
        note(Check("validation", not messages, messages[0] if messages else "no messages"))
    failed = [check.name for check in checks if not check.passed]
    if report:
        contents = {
            "vkcity": __version__,
            "python": platform.python_version(),
            "system": platform.platform(),
            "passed": not failed,
            "device": opened.describe(),
            "checks": [{**check._asdict(), "passed": bool(check.passed)} for check in checks],
            "views": views,
        }
        write_whole(report, json.dumps(contents, indent=1).encode())
        print(f"Wrote {report}.")
    if failed:
        raise Error(f"{len(failed)} of {len(checks)} checks failed: {', '.join(failed)}.")
    print(f"All {len(checks)} checks passed.")
