"""The fixture `kiln_context`, which pytest finds by itself once Kiln is installed."""

import contextlib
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


def _names_its_devices(metafunc: pytest.Metafunc) -> bool:
    for mark in metafunc.definition.iter_markers("parametrize"):
        names = mark.args[0] if mark.args else mark.kwargs["argnames"]
        if "kiln_context" in (names.replace(",", " ").split() if isinstance(names, str) else names):
            return True
    return False


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "kiln_context" in metafunc.fixturenames and not _names_its_devices(metafunc):
        metafunc.parametrize("kiln_context", _selectors(metafunc.config), indirect=True)


@pytest.fixture(scope="module")
def kiln_context(request: pytest.FixtureRequest) -> kiln.Context:
    """A kiln.Context that the module's tests share. A test runs once on each device that is
    present, `check` among them.

    The test fails if any of its kernels does, even one that it did not wait for.
    """
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("KILN_DEVICE", raising=False)  # "check" would override the selector
        return kiln.Context(request.param)


@pytest.fixture(scope="module")
def kiln_device(kiln_context: kiln.Context) -> str:
    """The selector of the device that `kiln_context` is on."""
    return kiln_context.device.selector


def _context_of(item: pytest.Item) -> kiln.Context | None:
    context = (getattr(item, "funcargs", None) or {}).get("kiln_context")
    return context if isinstance(context, kiln.Context) else None


# This runs after the test's body. An error in a fixture's teardown would leave the test "passed".
@pytest.hookimpl(trylast=True)
def pytest_runtest_call(item: pytest.Item) -> None:
    __tracebackhide__ = True
    if context := _context_of(item):
        context.wait()


# A test that has failed already must not leave its kernels' errors to the next.
@pytest.hookimpl(tryfirst=True)
def pytest_runtest_teardown(item: pytest.Item) -> None:
    if context := _context_of(item):
        with contextlib.suppress(kiln.Error):
            context.wait()
