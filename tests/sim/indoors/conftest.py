import pytest

from tests.sim.indoors.samples import lively


@pytest.fixture(scope="package")
def world():
    """No test presses anything in this one."""
    return lively()
