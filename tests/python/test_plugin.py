"""The pytest fixture, as a user's own tests meet it."""

import pytest

import kiln

pytest_plugins = ["pytester"]

TESTS = """
import kiln

def test_fill(kiln_context):
    x = kiln_context.zeros(64, "i4")
    kiln_context.program(path="fill.cu")["fill"].launch(kiln.blocks(2, 32), x)
"""
CHOICES = """
import kiln, pytest

@pytest.fixture(scope="module")
def fail(kiln_context):
    return kiln_context.program(text='__global__ void f() { kiln_raise("no"); }')["f"]

@pytest.mark.xfail(strict=True)
def test_fails_before_its_kernel(fail):
    fail.launch(kiln.over(1))
    assert False

def test_is_on_the_named_device(fail, kiln_context):
    assert kiln_context.device.backend == "cpu"

@pytest.mark.parametrize("kiln_context", ["check"], indirect=True)
def test_chooses(kiln_context):
    assert kiln_context.device.backend == "check"
"""


def test_a_module_shares_its_context_and_a_test_may_choose_its_own(pytester, monkeypatch):
    if "check" not in [device.backend for device in kiln.devices()]:
        pytest.skip("there is no check device")
    monkeypatch.setenv("KILN_DEVICE", "check")
    pytester.makepyfile(CHOICES)
    pytester.runpytest("--kiln-device=cpu").assert_outcomes(passed=2, xfailed=1)


def test_a_race_fails_on_check_alone_at_the_kernel_s_line(pytester):
    pytester.makefile(".cu", fill="__global__ void fill(int *x) {\nx[threadIdx.x] = blockIdx.x; }")
    pytester.makepyfile(TESTS)
    backends = [device.backend for device in kiln.devices()]
    checks = backends.count("check")
    result = pytester.runpytest()
    result.assert_outcomes(passed=len(backends) - checks, failed=checks)
    if checks:
        result.stdout.fnmatch_lines(["*test_fill?check?*", "*data race at *fill.cu:2"])
    pytester.runpytest("--kiln-device=cuda:99").assert_outcomes(errors=1)
