"""`vkcity selftest`."""

from vkcity.app.commands import options
from vkcity.errors import Error


def selftest(device: options.Device = None, validate: options.Validate = False) -> None:
    """Check every compute kernel on this device against NumPy."""
    from vkcity.render.selftest import run

    checks = []
    for check in run(device, validate):
        print(f"{'ok' if check.passed else 'FAILED':6}  {check.name}: {check.detail}", flush=True)
        checks.append(check)
    if failed := [check.name for check in checks if not check.passed]:
        raise Error(f"{len(failed)} of {len(checks)} checks failed: {', '.join(failed)}.")
    print(f"All {len(checks)} checks passed.")
