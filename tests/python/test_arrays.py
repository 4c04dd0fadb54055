"""Kiln's own arrays and their algorithms, against NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import kiln

COUNT = 3001


def draw(dtype, low=0, high=50):
    return np.random.default_rng(high).integers(low, high, COUNT).astype(dtype)


@pytest.mark.parametrize("dtype", ["?", "i1", "u8", "f2", "c16", "f4,i1", "(3,)f4"])
@pytest.mark.parametrize("shape", [(), (0,), (2, 3)])
def test_values_make_the_round_trip(kiln_context, dtype, shape):
    values = np.ones(shape, dtype)
    array = kiln_context.array(values)
    assert (array.shape, array.dtype, array.nbytes) == (values.shape, values.dtype, values.nbytes)
    assert_array_equal(array.copy().numpy(), values, strict=True)
    assert_array_equal(
        kiln_context.zeros(shape, dtype).numpy(), np.zeros(shape, dtype), strict=True
    )


def test_views_share_the_memory(kiln_context):
    array = kiln_context.array(np.arange(12).reshape(3, 4).T, np.int32)
    array[1] = -1
    array[-2:].reshape(-1, 2)[2] = [20, 21]
    assert np.asarray(array).tolist() == [[0, 4, 8], [-1, -1, -1], [2, 6, 10], [3, 20, 21]]
    assert (float(array[3][1]), int(array[0][2]), bool(array[0][0])) == (20, 8, False)


def test_views_compare_iterate_and_overlap_as_numpy_s_do(kiln_context):
    array = kiln_context.array([[0, 1], [2, 3], [4, 5]], np.int32)
    assert array[0, 0] == 0 and array[0, 1] != 0 and 5 in array and 6 not in array
    assert (array == array.copy()).all()
    array[1:] = array[:-1]
    array[:] = array
    array[2, :1] = 9
    assert [row.numpy().tolist() for row in array] == [[0, 1], [0, 1], [9, 3]]
    assert (np.sum(array), np.max(array), np.min(array, axis=1).tolist()) == (14, 9, [0, 0, 3])
    for value in 2**31, np.int64(2**32 + 5), np.float64(-1e10):
        with pytest.raises(OverflowError):
            array[0] = value
    with pytest.raises(IndexError, match="3 items"):
        array[3]


def test_memory_is_freed_with_its_last_view(kiln_device):
    context = kiln.Context(kiln_device)
    view = context.zeros(1000, np.int32)[10:]
    assert context.allocated_bytes == 4000
    del view
    assert context.allocated_bytes == 0


def test_an_array_lives_while_queued_work_uses_it(kiln_context):
    add = kiln_context.program(
        text="__global__ void add(int *y, const int *x) {"
        " int i = blockIdx.x * blockDim.x + threadIdx.x; y[i] += x[i]; }"
    )["add"]
    total = kiln_context.zeros(4096, np.int32)
    for step in range(20):
        part = kiln_context.empty(4096, np.int32)
        part.fill(step)
        add.launch(kiln.over(4096), total, part)
    assert set(total.numpy()) == {190}


def test_mistakes_are_refused(kiln_context):
    x, short = kiln_context.zeros(4, np.int32), kiln_context.zeros(3, np.int32)
    mistakes = [
        lambda: kiln_context.empty(-1),
        lambda: kiln_context.empty((2**40, 2**40)),
        lambda: kiln_context.empty(1, object),
        lambda: kiln_context.empty(1, [("x", object)]),
        lambda: x[::2],
        lambda: x.reshape(2, 2)[:, 0],
        lambda: x.set(np.zeros(4)),
        lambda: x.set(short),
        lambda: x.sort(short),
        lambda: x.select(np.ones(4, bool)),
        lambda: x.searchsorted(kiln_context.zeros(1)),
        lambda: x.reduce_by_key(x, "mean"),
        lambda: x[:0].min(),
        kiln_context.zeros(4, complex).sort,
        kiln_context.zeros(4, np.float16).sum,
    ]
    for mistake in mistakes:
        with pytest.raises(kiln.ArgumentError):
            mistake()


def test_sort_is_stable_and_moves_structs(kiln_context):
    keys, values = draw("f4", -20), np.zeros(COUNT, "i4,f4")
    values["f0"] = np.arange(COUNT)
    for descending in False, True:
        sorted_keys, moved = kiln_context.array(keys), kiln_context.array(values)
        sorted_keys.sort(moved, descending=descending)
        order = np.argsort(-keys if descending else keys, kind="stable")
        assert_array_equal(sorted_keys, keys[order])
        assert_array_equal(moved.numpy()["f0"], order)


def test_running_sums(kiln_context):
    values = draw("u1")
    array = kiln_context.array(values)
    assert_array_equal(array.cumsum(), values.cumsum(), strict=True)
    assert_array_equal(array.cumsum(np.int64, exclusive=True), values.cumsum() - values)


def test_select_unique_and_search(kiln_context):
    values, flags, wanted = np.sort(draw("i4")), draw("?", high=2), draw("i4", -5, 60)
    array = kiln_context.array(values)
    assert_array_equal(array.select(kiln_context.array(flags)), values[flags])
    assert_array_equal(array.unique(), np.unique(values))
    for side in "left", "right":
        places = array.searchsorted(kiln_context.array(wanted), side)
        assert_array_equal(places, values.searchsorted(wanted, side))


def test_runs_of_keys(kiln_context):
    keys = kiln_context.array([7, 7, 3, 7, 7, 7], np.int32)
    values = kiln_context.array([1.0, 2, 3, 4, -5, 6])
    firsts, sums = values.reduce_by_key(keys)
    assert (firsts.numpy().tolist(), sums.numpy().tolist()) == ([7, 3, 7], [3, 3, 5])
    assert_array_equal(values.reduce_by_key(keys, "min")[1], [1, 3, -5])
    assert_array_equal(values.cumsum_by_key(keys), [1, 3, 3, 4, -1, 5])


@pytest.mark.parametrize("dtype, low", [("i1", -100), ("u2", 40000), ("f4", -100)])
def test_sum_min_and_max(kiln_context, dtype, low):
    values = draw(dtype, low, low + 200)
    array = kiln_context.array(values)
    for name in "sum", "min", "max":
        assert_array_equal(getattr(array, name)(), getattr(values, name)(), strict=True)
    assert array[:0].sum() == 0
