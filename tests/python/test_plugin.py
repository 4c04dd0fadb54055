"""The pytest fixture, as a user's own tests meet it."""

import kiln

pytest_plugins = ["pytester"]

TESTS = """
import kiln

def test_fill(kiln_context):
    x = kiln_context.zeros(64, "i4")
    kiln_context.program(path="fill.cu")["fill"].launch(kiln.blocks(2, 32), x)
"""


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
