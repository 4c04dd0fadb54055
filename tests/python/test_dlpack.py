"""Arrays to and from other libraries. The tests of those that are not installed are skipped."""

import gc
import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import kiln

# `slow` keeps the device busy for long enough that work on an unordered stream would overtake it.
SOURCE = """
__global__ void add(float *y, const float *x) { y[threadIdx.x] += x[threadIdx.x]; }
__global__ void slow(float *y, const float *x) {
    for (long long start = clock64(); clock64() - start < 20000000;) {}
    y[threadIdx.x] += x[threadIdx.x];
}
"""
ALL = kiln.blocks(1, 32)


class OnlyDLPack:
    """Hides all of an array but DLPack."""

    def __init__(self, array):
        self.__dlpack_device__ = array.__dlpack_device__
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


class OldDLPack(OnlyDLPack):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)


def context_on(backend, **options):
    if backend not in [device.backend for device in kiln.devices()]:
        pytest.skip(f"there is no {backend} device")
    return kiln.Context(backend, **options)


@pytest.mark.parametrize("wrap", [OnlyDLPack, OldDLPack])
def test_host_arrays_come_through_dlpack(kiln_context, wrap):
    add = kiln_context.program(text=SOURCE)["add"]
    x, y = np.arange(64, dtype=np.float32), np.ones(32, np.float32)
    add.launch(ALL, wrap(y), wrap(x[32:]))
    assert_array_equal(y, x[32:] + 1)
    assert_array_equal(kiln_context.array(wrap(x)), x)
    x.flags.writeable = False
    for wrong in y[::2], y.astype(np.float64), x:
        with pytest.raises(kiln.ArgumentError, match=r'"float \*y"'):
            add.launch(ALL, wrap(wrong), y)


@pytest.mark.parametrize("dtype", ["?", "i2", "u4", "f2", "f8", "c8"])
def test_numpy_takes_kiln_s_arrays(kiln_context, dtype):
    values = np.arange(6).reshape(2, 3).astype(dtype)
    taken = np.from_dlpack(kiln_context.array(values)[1:], device="cpu")
    assert_array_equal(taken, values[1:], strict=True)


def test_a_loan_on_the_cpu_shares_the_memory_and_keeps_it():
    context = context_on("cpu")
    slow = context.program(text=SOURCE)["slow"]
    y, x = context.zeros(32, np.float32), context.array(np.ones(32, np.float32))
    slow.launch(kiln.over(1), y, x)
    taken = np.from_dlpack(y)
    assert (taken[0], taken.ctypes.data) == (1, y.address)
    slow.launch(kiln.over(1), y, x)
    assert taken[0] == 2
    y.__dlpack__()  # a capsule that nobody takes
    del x, y
    assert context.allocated_bytes == 128
    del taken
    assert context.allocated_bytes == 0


def test_jax_arrays_are_read_only_inputs(kiln_context):
    jnp = pytest.importorskip("jax.numpy")
    add = kiln_context.program(text=SOURCE)["add"]
    x, y = jnp.arange(32.0), kiln_context.zeros(32, np.float32)
    if x.__dlpack_device__() not in [(1, 0), y.__dlpack_device__()]:
        pytest.skip("JAX is on another device")
    add.launch(ALL, y, x)
    assert_array_equal(y, x)
    if x.__dlpack_device__() == y.__dlpack_device__():
        assert_array_equal(jnp.from_dlpack(y), x)
    with pytest.raises(kiln.ArgumentError, match="read-only"):
        add.launch(ALL, x, y)


class CuPy:
    def __init__(self):
        self.module = cupy = pytest.importorskip("cupy")
        self.from_dlpack, self.on = cupy.from_dlpack, lambda stream: stream
        self.ones = lambda count=32: cupy.ones(count, cupy.float32)
        self.new_stream = lambda: cupy.cuda.Stream(non_blocking=True)
        self.address = lambda array: array.data.ptr
        spin = cupy.RawKernel(SOURCE.replace("__global__", 'extern "C" __global__'), "slow")
        self.add_slowly = lambda y, x: spin((1,), (32,), (y, x))


class Torch:
    def __init__(self):
        self.module = torch = pytest.importorskip("torch")
        self.from_dlpack, self.on = torch.from_dlpack, torch.cuda.stream
        self.ones = lambda count=32: torch.ones(count, device="cuda")
        self.new_stream = torch.cuda.Stream
        self.address = torch.Tensor.data_ptr

    def add_slowly(self, y, x):
        self.module.cuda._sleep(20000000)
        y += x


@pytest.fixture(params=[CuPy, Torch])
def library(request):
    context_on("cuda")
    return request.param()


@pytest.fixture(params=["default", "library's side", "Kiln's side", "one side"])
def context(request, library):
    """A context, with the library's current stream set as the parameter says."""
    side = library.new_stream()
    context = kiln.Context("cuda", stream=side if request.param[0] in "Ko" else None)
    if request.param[0] in "lo":
        with library.on(side):
            yield context
    else:
        yield context


@pytest.mark.parametrize("wrap", [lambda array: array, OnlyDLPack])
def test_gpu_arrays_come_in_stream_order(library, context, wrap):
    slow = context.program(text=SOURCE)["slow"]
    for _ in range(3):  # a first use loads code, which orders everything
        x, y = library.ones(), library.ones()
        library.add_slowly(x, x)
        library.add_slowly(x, x)
        slow.launch(ALL, wrap(y), wrap(x))
        assert float((y * 2).sum()) == 32 * 10


def test_gpu_arrays_go_in_stream_order(library, context):
    slow = context.program(text=SOURCE)["slow"]
    for _ in range(3):
        x, y = context.array(library.ones()), context.zeros(32, np.float32)
        slow.launch(ALL, y, x)
        taken = library.from_dlpack(y)
        assert (float(taken.sum()), library.address(taken)) == (32, y.address)
        slow.launch(ALL, y, x)
        assert float(taken.sum()) == 64
        total = library.ones()
        library.add_slowly(total, taken)
        del y, taken
        context.zeros(32, np.float32)  # it would reuse the memory
        assert float(total.sum()) == 96


def test_a_gpu_array_is_held_until_its_work_is_done(library):
    context = kiln.Context("cuda")
    slow = context.program(text=SOURCE)["slow"]
    x, y = library.ones(), library.ones()
    slow.launch(ALL, y, x)
    alive = weakref.ref(x)
    del x
    gc.collect()
    assert alive() is not None
    context.wait()
    assert alive() is None


def test_temporaries_do_not_pile_up_without_a_wait(library):
    context = kiln.Context("cuda")
    add, y, seen = context.program(text=SOURCE)["add"], library.ones(), []
    for _ in range(500):
        x = library.ones(context.device.memory_bytes // 1024)
        add.launch(ALL, y, x)
        seen.append(weakref.ref(x))
        assert sum(each() is not None for each in seen) < 10
    assert float(y[0]) == 501


def test_wrong_gpu_arrays_are_refused(library):
    add = kiln.Context("cuda").program(text=SOURCE)["add"]
    y = library.ones(64)
    for wrong, reason in (y[::2], "not contiguous"), (y > 0, "a bool"):
        with pytest.raises(kiln.ArgumentError, match=r'"float \*y"') as error:
            add.launch(ALL, wrong, y)
        assert reason in str(error.value)


def test_a_tensor_that_changes_is_described_again():
    context, torch = context_on("cuda"), pytest.importorskip("torch")
    add = context.program(text=SOURCE)["add"]
    x, y = torch.ones(32, device="cuda"), torch.ones(32, device="cuda", requires_grad=True)
    add.launch(ALL, y, x)
    y.data = torch.zeros(32, device="cuda")
    add.launch(ALL, y, x)
    assert y.tolist() == [1] * 32
    z = torch.ones(32, dtype=torch.complex64, device="cuda")
    for wrong, reason in (z.conj(), "lazy"), (x.bfloat16(), "bfloat16"), (x.to_sparse(), "suit"):
        with pytest.raises(kiln.ArgumentError, match=reason):
            add.launch(ALL, y, wrong)
    on_host = torch.ones(32)
    add.launch(ALL, on_host, x)
    assert on_host.tolist() == [2] * 32
