"""Contexts, programs, errors and threads."""

import ctypes
import gc
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import kiln

ONE = kiln.blocks(1, 1)
FAULTS = """
__global__ void overrun(float *x) {
    x[threadIdx.x] = 1;
}
__global__ void race(int *x) {
    *x = threadIdx.x;
}
__global__ void put(const int *other, int *x, int i) { x[i] = 1; }
__global__ void refuse(int *x, int why) { *x = 1; kiln_raise("no, because %d", why); }
"""


@pytest.fixture
def check():
    if "check" not in [device.backend for device in kiln.devices()]:
        pytest.skip("there is no check device")
    return kiln.Context("check")


def test_a_file_with_its_options(kiln_context, tmp_path):
    (tmp_path / "inc").mkdir()
    (tmp_path / "inc" / "a.h").write_text("#define A 1\n")
    path = tmp_path / "odd näme.cu"
    path.write_text(
        '#include "a.h"\n#include "b.h"\n__constant__ int table[2];\n__device__ int total;\n'
        "template <class T> __global__ void put(T *x) { total = *x = A + B + C + D + table[1]; }"
    )
    program = kiln_context.program(
        path=path,
        defines={"C": 100, "D": np.True_},
        include_dirs=[tmp_path / "inc"],
        headers={"b.h": "#define B 10"},
        options=["--use_fast_math"],
        instances=["put<short>"],
    )
    program.write("table", np.array([0, 1000], np.int32))
    x = np.zeros(1, np.int16)
    program["put<short>"].launch(ONE, x)
    assert x[0] == program.read("total", np.int32) == 1112
    with pytest.raises(kiln.ArgumentError, match="has 8 bytes, not 16"):
        program.write("table", np.zeros(4, np.int32))
    assert "put<short>" in program and "other" not in program


def test_a_variable_converts_one_number_and_refuses_other_types(kiln_context):
    program = kiln_context.program(
        text="__constant__ double steps[2]; __device__ short count; __device__ float2 z;"
        "__global__ void use(double *y) { *y = steps[0] + count + z.x; }"
    )
    for name, value, dtype in ("steps", 3, "f8"), ("count", -7, "i2"), ("z", 1 + 2j, "c8"):
        program.write(name, value)
        assert program.read(name, dtype) == value
    wrong = [("steps", np.ones(2, dtype)) for dtype in ("i8", "f4", ">f8", "O")]
    for name, value in [*wrong, ("count", 1.5), ("count", 2**15), ("z", 1.0)]:
        with pytest.raises(kiln.ArgumentError, match=f'variable "{name}"'):
            program.write(name, value)
    with pytest.raises(kiln.ArgumentError, match="is a double"):
        program.read("steps", np.int64)


def test_a_late_instance_is_refused_once_a_header_has_changed(kiln_context, tmp_path):
    (tmp_path / "v.h").write_text("#define V 5")
    text = '#include "v.h"\ntemplate <class T> __global__ void put(T *x) { *x = V; }'
    program = kiln_context.program(text=text, include_dirs=[tmp_path])
    (tmp_path / "v.h").write_text("#define V 9")
    with pytest.raises(kiln.CompileError, match="v.h has changed"):
        program["put<int>"]


def test_each_failure_has_its_exception_and_the_whole_message(kiln_context):
    with pytest.raises(kiln.CompileError, match=r"(?s)typo\.cu.2.*missing"):
        kiln_context.program(text="__global__ void f() {\n missing(); }", name="typo.cu")
    with pytest.raises(kiln.FileError, match="absent.cu"):
        kiln_context.program(path="absent.cu")
    with pytest.raises(kiln.ArgumentError, match="it has .*overrun"):
        kiln_context.program(text=FAULTS)["other"]
    with pytest.raises(kiln.ArgumentError, match="takes a list"):
        kiln_context.program(text=FAULTS, options="--use_fast_math")
    with pytest.raises(kiln.ArgumentError):
        kiln_context.program()
    with pytest.raises(kiln.ArgumentError, match="write path="):
        kiln_context.program("blur.cu")
    with pytest.raises(kiln.ArgumentError, match="cuda:0"):
        kiln.Context(0)
    with pytest.raises(kiln.OutOfMemoryError):
        kiln_context.empty(2**50)
    with pytest.raises(kiln.DeviceError, match="cuda:99"):
        kiln.Context("cuda:99")


def test_a_kernel_s_error_comes_from_the_next_wait(kiln_context):
    refuse = kiln_context.program(text=FAULTS)["refuse"]
    x = kiln_context.zeros(1, np.int32)
    for wait in kiln_context.wait, x.numpy, x.sum, x.unique:
        refuse.launch(ONE, x, 7)
        with pytest.raises(kiln.KernelError, match="no, because 7") as error:
            wait()
        assert error.value.findings == []
    with pytest.raises(kiln.KernelError, match="because 8"):
        refuse.launch(ONE, np.zeros(1, np.int32), 8)
    with pytest.raises(kiln.KernelError, match="because 9"), kiln_context:
        refuse.launch(ONE, x, 9)


def test_check_knows_a_view_s_exact_bounds(check):
    overrun = check.program(text=FAULTS, name="faults.cu")["overrun"]
    whole = np.zeros(64, np.float32)
    overrun.launch(kiln.over(9), whole[:9])
    with pytest.raises(kiln.KernelError) as error:
        overrun.launch(kiln.over(10), whole[:9])
    assert [found[:3] for found in error.value.findings] == [
        ("out-of-bounds write", "faults.cu", 3)
    ]
    assert whole.sum() == 9


def test_check_knows_the_bounds_of_views_that_share_an_allocation(check):
    put = check.program(text=FAULTS)["put"]
    host, there = np.zeros(12, np.int32), check.zeros(12, np.int32)
    for whole in host, there:
        for i in 0, 3:
            put.launch(ONE, whole, whole[4:8], i)
        for i in -1, 4:
            with pytest.raises(kiln.KernelError, match=f"offset {4 * i} .* 16 bytes of a view"):
                put.launch(ONE, whole, whole[4:8], i)
                check.wait()
        put.launch(ONE, whole[:1], whole, 11)
        assert np.flatnonzero(whole).tolist() == [4, 7, 11]
    with pytest.raises(kiln.KernelError, match="out-of-bounds write"), check:
        put.launch(ONE, None, there[:4].unique(), 2)


def test_check_finds_a_race(check):
    race = check.program(text=FAULTS, name="faults.cu")["race"]
    with pytest.raises(kiln.KernelError) as error:
        race.launch(kiln.blocks(1, 64), np.zeros(1, np.int32))
    assert error.value.findings[0][:3] == ("data race", "faults.cu", 6)


def test_a_kernel_and_an_array_outlive_their_context(kiln_device, kiln_context):
    context = kiln.Context(kiln_device)
    kernel, x = context.program(text=FAULTS)["overrun"], context.zeros(8, np.float32)[2:]
    with pytest.raises(kiln.ArgumentError, match="another context"):
        kernel.launch(ONE, kiln_context.zeros(8, np.float32))
    del context
    gc.collect()
    kernel.launch(kiln.over(2), x)
    assert x.numpy().tolist() == [1, 1, 0, 0, 0, 0]


def test_a_cooperative_launch(kiln_context):
    kernel = kiln_context.program(
        text="#include <cooperative_groups.h>\n"
        "__global__ void count(int *x) { atomicAdd(x, 1); cooperative_groups::this_grid().sync();"
        " if (!blockIdx.x && !threadIdx.x) x[1] = x[0]; }"
    )["count"]
    x, grid = np.zeros(2, np.int32), kernel.resident_blocks(32)
    kernel.launch(kiln.blocks(grid, 32, cooperative=True), x)
    assert x[1] == 32 * grid


@pytest.mark.parametrize("on_host", [False, True])
def test_other_threads_run_during_a_wait(on_host):
    """The kernel ends only once another Python thread has answered it."""
    if "cpu" not in [device.backend for device in kiln.devices()]:
        pytest.skip("there is no CPU device")
    context = kiln.Context("cpu")
    kernel = context.program(
        text="__global__ void ask(volatile int *flags, int *done) {"
        " flags[0] = 1; while (!flags[1]) {} *done = 1; }"
    )["ask"]
    flags = np.zeros(2, np.int32)
    done = np.zeros(1, np.int32) if on_host else context.zeros(1, np.int32)

    def answer():
        while not flags[0]:
            pass
        flags[1] = 1

    thread = threading.Thread(target=answer)
    thread.start()
    kernel.launch(ONE, ctypes.c_void_p(flags.ctypes.data), done)
    context.wait()
    thread.join()
    assert np.asarray(done)[0] == 1


def test_threads_keep_their_own_results_and_errors(kiln_context):
    program = kiln_context.program(text=FAULTS + "__global__ void add(int *x, int i) { x[i]++; }")
    counts = np.zeros(3, np.int32)

    def work(i):
        for _ in range(300):
            if i < len(counts):
                program["add"].launch(ONE, counts, i)
                kiln_context.wait()
                continue
            with pytest.raises(kiln.KernelError):
                program["refuse"].launch(ONE, np.zeros(1, np.int32), i)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert counts.tolist() == [300] * 3
