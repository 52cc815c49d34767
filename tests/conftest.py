"""The whole suite runs under the validation layer, and a message fails the test that caused it."""

import os

import pytest

from vkcity.gpu.device import open_device
from vkcity.gpu.instance import open_instance

os.environ["VKCITY_VALIDATE"] = "1"


@pytest.fixture(scope="session")
def device():
    """With no driver or no layer this raises, so tests that need one fail."""
    return open_device()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """A test that provokes a message on purpose takes it out of `device.messages`."""
    try:
        return (yield)
    finally:
        # Tests of the world alone never open Vulkan, and so run without it.
        if open_instance.cache_info().currsize and (messages := open_instance(True).messages):
            text = f"{len(messages)} validation message(s). The first: {messages[0]}"
            messages.clear()
            pytest.fail(text, pytrace=False)


pytest_runtest_setup = pytest_runtest_teardown = pytest_runtest_call
