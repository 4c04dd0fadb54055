"""Numbers, NumPy arrays and structs as arguments."""

import ctypes
from fractions import Fraction

import numpy as np
import pytest

import kiln

SOURCE = r"""
#include <cuda_bf16.h>
#include <cuda_fp16.h>
struct Particle { double x; float mass; int id; char tag; };
struct Span { float *data; int count; };

__global__ void saxpy(float a, const float *x, float *y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}
__global__ void numbers(signed char a, unsigned short b, long long c, unsigned long long d, bool e,
                        double f, double *out) {
    out[0] = a, out[1] = b, out[2] = c, out[3] = d, out[4] = e, out[5] = f;
}
__global__ void push(Particle *all, Particle by) {
    Particle &p = all[threadIdx.x];
    p.x += by.x, p.mass *= by.mass, p.id += by.id, p.tag = by.tag;
}
__global__ void vectors(float4 *v, float4 add, double2 *z, double2 w, __half *h, __half k) {
    int i = threadIdx.x;
    v[i].x += add.x, v[i].w += add.w;
    z[i] = {z[i].x * w.x - z[i].y * w.y, z[i].x * w.y + z[i].y * w.x};
    h[i] = __float2half(__half2float(h[i]) * __half2float(k));
}
__global__ void reals(float f, __half h, __nv_bfloat16 b, double *out) {
    out[0] = f, out[1] = __half2float(h), out[2] = __bfloat162float(b);
}
__global__ void widen(const __nv_bfloat16 *x, float *y) { *y = __bfloat162float(x[1]); }
__global__ void mixed(const void *bytes, float4 *to, const float4 *from) {
    *to = *from, to->x = *(const unsigned char *)bytes;
}
__global__ void twice(int *first, int *second) { first[1] += 1, second[0] *= 10; }
__global__ void optional(const int *given, int *out) { *out = given ? *given : -1; }
__global__ void fill(Span span) { if (threadIdx.x < span.count) span.data[threadIdx.x] = 7; }
__global__ void place(int *out) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    out[y * gridDim.x * blockDim.x + x] = 100 * y + x;
}
__global__ void reverse(int *x) {
    extern __shared__ int tile[];
    tile[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    x[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}
"""
PARTICLE = np.dtype([("x", "f8"), ("mass", "f4"), ("id", "i4"), ("tag", "i1")], align=True)
ONE = kiln.blocks(1, 1)


@pytest.fixture
def program(kiln_context):
    return kiln_context.program(text=SOURCE)


def floats(count=8):
    return np.arange(count, dtype=np.float32)


def read_only(array):
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    "a, n", [(2, 1000), (2.0, np.int64(1000)), (np.float32(2), np.array(1000))]
)
def test_results_are_in_numpy_arrays_on_return(program, a, n):
    x, y = read_only(floats(1000)), np.ones(1000, np.float32)
    program["saxpy"].launch(kiln.blocks(4, 256), a, x, y, n)
    np.testing.assert_array_equal(y, 2 * x + 1)


def test_numbers_keep_their_values_at_the_ends_of_their_ranges(program):
    out = np.zeros(6)
    program["numbers"].launch(ONE, -128, 65535, -(2**63), 2**64 - 1, np.True_, 0.1, out)
    assert list(out) == [-128, 65535, -(2.0**63), 2.0**64, 1, 0.1]


@pytest.mark.parametrize(
    "place, value",
    [(0, 128), (0, -129), (1, -1), (1, 65536), (2, 2**63), (3, -1), (3, 2**64), (4, 2), (2, 1.0)]
    + [(5, 1j), (5, "1"), (5, None), (5, np.ones(1))],
)
def test_a_number_that_does_not_fit_is_refused(program, place, value):
    arguments = [0] * 6
    arguments[place] = value
    with pytest.raises(kiln.ArgumentError, match=rf'argument {place + 1}.* {"abcdef"[place]}"'):
        program["numbers"].launch(ONE, *arguments, np.zeros(6))


@pytest.mark.parametrize(
    "y, reason",
    [
        (floats(16)[::2], "not contiguous"),
        (floats()[::-1], "not contiguous"),
        (floats().reshape(2, 4).T, "not contiguous"),
        (read_only(floats()), "read-only"),
        (np.zeros(8), "a double"),
        (np.zeros(8, np.int32), "an int32_t"),
        (np.zeros(32, np.uint8), "a uint8_t"),
        (np.zeros(8, [("x", "f4")]), "a struct"),
        (np.zeros(8, ">f4"), "big-endian"),
        (np.zeros(8, object), "not numbers"),
        (np.zeros(8, "M8[s]"), "a struct of 8 bytes"),
        ([1.0] * 8, "list"),
        (np.float32(1), "a float"),
        (4096, "an int64_t"),
    ],
)
def test_a_wrong_array_is_refused_by_its_parameter_s_name(program, y, reason):
    with pytest.raises(kiln.ArgumentError, match=r'"float \*y"') as error:
        program["saxpy"].launch(kiln.blocks(1, 8), 2, floats(), y, 8)
    assert reason in str(error.value)


def test_the_count_and_the_range_are_checked(program):
    for arguments in [2], [2, floats(), floats(), 8, 9]:
        with pytest.raises(kiln.ArgumentError, match=f"4 arguments, but got {len(arguments)}"):
            program["saxpy"].launch(ONE, *arguments)
    with pytest.raises(kiln.ArgumentError, match="kiln.blocks"):
        program["saxpy"].launch((1, 1), 2, floats(), floats(), 8)
    with pytest.raises(kiln.ArgumentError, match="2048"):
        program["saxpy"].launch(kiln.blocks(1, 2048), 2, floats(), floats(), 8)
    for grid in 1.5, (), (1, 2, 3, 4), 2**64:
        with pytest.raises(kiln.ArgumentError, match="the grid"):
            kiln.blocks(grid, 1)
    assert repr(kiln.blocks(block=3, grid=2)) == repr(kiln.blocks(2, 3))
    for keywords in {}, {"grid": 1}, {"block": 1, "shared": 4}:
        with pytest.raises(TypeError):
            kiln.blocks(1, **keywords)
    with pytest.raises(kiln.ArgumentError, match="2147483648 is out of its range"):
        program["saxpy"].launch(ONE, 2, floats(), floats(), 2**31)


def test_structured_types_are_structs(program):
    all = np.array([(1, 2, 3, 0), (4, 5, 6, 0)], PARTICLE)
    program["push"].launch(kiln.blocks(1, 2), all, np.array([(0.5, 2, 10, 9)], PARTICLE)[0])
    assert all.tolist() == [(1.5, 4, 13, 9), (4.5, 10, 16, 9)]


def test_a_struct_of_another_size_is_refused(program):
    good, packed = np.zeros(2, PARTICLE), np.zeros(2, "f8,f4,i4,i1")
    for arguments in (packed, good[0]), (good, packed[0]), (np.zeros(6), good[0]), (good, good):
        with pytest.raises(kiln.ArgumentError, match="Particle.*24 bytes"):
            program["push"].launch(kiln.blocks(1, 2), *arguments)
    with pytest.raises(kiln.ArgumentError, match="complex pair.*Span"):
        program["fill"].launch(ONE, 1j)


def test_vectors_complex_numbers_and_halves(program):
    v = np.zeros(9, np.float32)[1:].reshape(2, 4)  # not aligned for a float4
    z, h = np.array([1 + 2j, 3j]), np.array([1.5, -2], np.float16)
    program["vectors"].launch(kiln.over(2), v, floats(4) + 1, z, 1j, h, np.float16(2))
    assert v.tolist() == [[1, 0, 0, 4]] * 2
    assert z.tolist() == [-2 + 1j, -3]
    assert h.tolist() == [3, -4]


@pytest.mark.parametrize(
    "value, expected",
    [(2, [2] * 3), (np.int16(2), [2] * 3), (np.float16(1.5), [1.5] * 3)]
    + [(Fraction(1, 3), [11184811 / 2**25, 1365 / 2**12, 171 / 2**9])],
)
def test_any_real_number_converts_to_any_float(program, value, expected):
    out = np.zeros(3)
    program["reals"].launch(ONE, value, value, 1.5 if type(value) is np.float16 else value, out)
    assert out.tolist() == expected
    program["reals"].launch(ONE, 2**70, 0, 0, out)
    assert out[0] == 2**70


def test_bfloat16_arrays_and_scalars(kiln_context, program):
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    x, y, out = np.array([1, 2.5], bfloat16), np.zeros(2, np.float32), np.zeros(3)
    there = kiln_context.array(x)
    program["widen"].launch(ONE, x, y)
    program["widen"].launch(ONE, there, y[1:])
    program["reals"].launch(ONE, x[1], x[1], x[1], out)
    assert [*y, *out] == [2.5] * 5
    np.testing.assert_array_equal(there.numpy(), x, strict=True)
    with pytest.raises(kiln.ArgumentError, match="a bfloat16, but"):
        program["saxpy"].launch(ONE, 2, there, y, 2)


def test_views_that_overlap_are_each_aligned_or_refused(program):
    x = floats(12)
    program["mixed"].launch(ONE, x.view(np.uint8)[7:], x[4:8], x[8:])
    assert x[4:8].tolist() == [0x3F, 9, 10, 11]  # 0x3F is the last byte of 1.0f
    program["mixed"].launch(ONE, np.array([5], "M8[s]"), x[1:5], x[1:5])
    assert x[1] == 5
    with pytest.raises(kiln.ArgumentError, match="cannot both be aligned"):
        program["mixed"].launch(ONE, x, x[1:5], x[4:8])


def test_a_device_array_must_be_aligned_and_whole(kiln_context, program):
    rest = floats(4), np.zeros(1, complex), 1j, np.zeros(1, np.float16), np.float16(2)
    v = kiln_context.zeros(9, np.float32)
    for part, reason in (v[1:5], "not aligned"), (v[:6], "ends inside"):
        with pytest.raises(kiln.ArgumentError, match=reason):
            program["vectors"].launch(ONE, part, *rest)
    if kiln_context.device.backend == "cpu":
        lent = np.ctypeslib.as_array((ctypes.c_float * 9).from_address(v.address))
        with pytest.raises(kiln.ArgumentError, match="not aligned"):
            program["vectors"].launch(ONE, lent[1:5], *rest)


def test_views_of_one_array_share_their_memory(program):
    x = np.array([1, 2, 3], np.int32)
    program["twice"].launch(ONE, x[:2], x[1:])
    assert x.tolist() == [1, 30, 3]


def test_none_and_an_empty_array_are_null(program):
    out = np.array(0, np.int32)
    for given, expected in (None, -1), (np.array(5, np.int32), 5), (np.zeros(0, np.int32), -1):
        program["optional"].launch(ONE, given, out)
        assert out == expected


def test_a_struct_can_hold_a_device_address(kiln_context, program):
    x = kiln_context.zeros(4, np.float32)
    program["fill"].launch(kiln.over(4), np.array((x.address, 3), np.dtype("u8,i4", align=True)))
    assert x.numpy().tolist() == [7, 7, 7, 0]


@pytest.mark.parametrize("where", [kiln.blocks((2, 3), [3, 1]), kiln.over(6, 3), kiln.over((6, 3))])
def test_ranges_have_x_first(program, where):
    out = np.zeros((3, 6), np.int32)
    program["place"].launch(where, out)
    np.testing.assert_array_equal(out, 100 * np.arange(3)[:, None] + np.arange(6))


def test_dynamic_shared_memory(program):
    x = np.arange(64, dtype=np.int32)
    program["reverse"].launch(kiln.blocks(1, 64, shared_bytes=x.nbytes), x)
    assert x.tolist() == list(range(63, -1, -1))


def test_many_arguments(kiln_context):
    names = [f"a{i}" for i in range(40)]
    parameters = "".join(f", int {name}" for name in names)
    text = f"__global__ void add(int *out{parameters}) {{ *out = {' + '.join(names)}; }}"
    out = np.zeros(1, np.int32)
    kiln_context.program(text=text)["add"].launch(ONE, out, *range(40))
    assert out[0] == 780
