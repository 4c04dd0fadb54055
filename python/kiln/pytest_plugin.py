"""The fixture `kiln_context`, which pytest finds by itself once Kiln is installed."""

import os

import pytest

import kiln


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--kiln-device",
        action="append",
        metavar="SELECTOR",
        help="run Kiln's tests on this device, and fail if it is absent; may be repeated",
    )


def _selectors(config: pytest.Config) -> list[str]:
    if named := config.getoption("kiln_device"):
        return list(named)
    if named := os.environ.get("KILN_DEVICE"):
        return [named]
    # With no device at all, asking for one fails the test and says what is missing.
    found = [each.selector if each.is_gpu else each.backend for each in kiln.devices()]
    return found or ["cpu"]


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "kiln_context" in metafunc.fixturenames:
        metafunc.parametrize("kiln_device", _selectors(metafunc.config), indirect=True)


@pytest.fixture
def kiln_device(request: pytest.FixtureRequest) -> str:
    """The selector of the device that `kiln_context` is on."""
    return str(request.param)


@pytest.fixture
def kiln_context(kiln_device: str) -> kiln.Context:
    """A new kiln.Context. The test runs once on each device that is present, `check` among them.

    The test fails if any of its kernels does, even one that it did not wait for.
    """
    return kiln.Context(kiln_device)


# This runs after the test's body. An error in a fixture's teardown would leave the test "passed".
@pytest.hookimpl(trylast=True)
def pytest_runtest_call(item: pytest.Item) -> None:
    __tracebackhide__ = True
    if context := getattr(item, "funcargs", {}).get("kiln_context"):
        context.wait()
