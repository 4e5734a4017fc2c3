"""The smaller kernels, each against a brute-force line or two."""

from itertools import combinations

import numpy as np
import pytest
from scipy import ndimage

from refimpl.kernels import batches, maps, products
from refimpl.kernels.columns import borrowed, divide_by_group
from refimpl.kernels.components import components, near_pairs, plateaus
from refimpl.kernels.grouping import combined_at, count_distinct, distinct_rows, group_sums
from refimpl.kernels.nearest import nearest_centres, squared_distances
from refimpl.kernels.pixels import Pixels
from refimpl.kernels.recurrence import Span
from refimpl.kernels.scratch import scratch
from refimpl.kernels.sobel import sobel

RNG = np.random.default_rng


@pytest.mark.parametrize("band", [50, 1 << 17])
@pytest.mark.parametrize("least", [0.1, 1.0, 2.0, 3.0])
@pytest.mark.parametrize("dtype", [np.int16, np.int64, float])
def test_local_extrema_are_those_of_a_3_by_3_filter(dtype, least, band, monkeypatch):
    monkeypatch.setattr(maps, "BAND", band)
    sums, divisors = RNG(0).normal(0, 3, (3, 19, 23)).astype(dtype), np.array([3.0, 4, 2])
    values = sums / divisors[:, None, None]
    peak = (values >= least) & (values == ndimage.maximum_filter(values, (1, 3, 3)))
    trough = (values <= -least) & (values == ndimage.minimum_filter(values, (1, 3, 3)))
    stack = maps.Maps.of(sums) / divisors
    found = maps.local_extrema(stack, least)
    assert np.array_equal(found, np.nonzero(peak | trough))
    assert np.array_equal(stack[found], values[found])


@pytest.mark.parametrize("gap", [1, 2])
def test_near_pairs_are_all_those_within_the_gap(gap):
    place = np.argwhere(RNG(0).random((9, 7)) < 0.3)
    pairs = combinations(range(len(place)), 2)
    expected = [(i, j) for i, j in pairs if abs(place[i] - place[j]).max() <= gap]
    assert sorted(zip(*near_pairs(*place.T, gap=gap), strict=True)) == expected


def test_components_are_those_of_scipy():
    mask = RNG(0).random((30, 40)) < 0.4
    label = ndimage.label(mask, np.ones((3, 3)))[0][mask]
    root = components(mask.sum(), *near_pairs(*np.nonzero(mask)))
    assert root.tolist() == [label.tolist().index(each) for each in label]


def test_plateaus_are_the_components_of_each_value_in_each_map():
    stack = RNG(0).integers(0, 3, (3, 7, 9))
    within_a_map = np.pad(np.ones((1, 3, 3)), [(1, 1), (0, 0), (0, 0)])
    ones, twos = (ndimage.label(stack == value, within_a_map)[0] for value in (1, 2))
    label = (ones - twos)[stack > 0].tolist()
    assert plateaus(*np.nonzero(stack), stack[stack > 0]).tolist() == [*map(label.index, label)]


@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (6, 9)])
def test_sobel_is_that_of_scipy(shape):
    levels = RNG(0).integers(0, 256, shape)
    expected = [ndimage.sobel(levels, axis, mode="nearest") for axis in (0, 1)]
    assert np.array_equal(sobel(levels.astype(np.uint8)), expected)


def test_pixels_index_as_their_mask_does():
    plane = RNG(0).random((5, 7))
    pixels = Pixels(plane > 0.5)
    assert np.array_equal(pixels.places(), np.nonzero(plane > 0.5))
    assert np.array_equal(pixels.paint(pixels.pick(plane)), plane * (plane > 0.5))


@pytest.mark.parametrize("count", [0, 1, 1000])
@pytest.mark.parametrize("size", [0, 363, 10**6])
def test_batches_cover_each_item_once(count, size):
    items = list(range(count))
    assert [item for batch in batches.batches(count, size) for item in items[batch]] == items


def test_groups_and_their_first_members():
    keys = RNG(0).integers(0, 3, (2, 50))
    expected = [np.flatnonzero((pair == keys.T).all(axis=1)).tolist() for pair in np.ndindex(3, 3)]
    assert sorted(group.tolist() for group in batches.groups(*keys)) == sorted(expected)
    assert batches.first_of_each(*keys).tolist() == [group[0] for group in expected]
    assert (count_distinct(keys.T, 99), count_distinct(keys.T, 4)) == (9, 4)
    distinct, which = distinct_rows(keys.T)
    assert len(distinct) == 9 and np.array_equal(distinct[which], keys.T)


def test_each_item_is_rolled_by_its_own_shift():
    items, shifts = RNG(0).random((40, 2, 6)), RNG(0).integers(-7, 8, 40)
    expected = [np.roll(item, shift, axis=-1) for item, shift in zip(items, shifts, strict=True)]
    batches.roll_each(items, shifts)
    assert np.array_equal(items, expected)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("integer", [np.int32, np.int64])
def test_each_group_of_columns_has_its_own_divisor(integer, dtype, monkeypatch):
    monkeypatch.setattr(batches, "VALUES", 20)
    values, divisors = RNG(0).integers(-(10**6), 10**6, (9, 6)), RNG(1).integers(99, 999, (9, 3))
    groups = np.array([2, 2, 0, 1, 1, 0])
    quotients = np.empty(values.shape, dtype)
    (table := borrowed(quotients, integer))[:] = values
    assert np.shares_memory(table, quotients) == (table.itemsize <= quotients.itemsize)
    divide_by_group(table, divisors, groups, quotients)
    assert np.array_equal(quotients, (values / divisors[:, groups]).astype(dtype))


@pytest.mark.parametrize("length", [1, 16, 1001])
def test_rows_of_scratch_start_on_cache_lines_and_do_not_overlap(length):
    room = scratch(3, length, np.int32)
    room[:] = values = np.arange(3 * length).reshape(3, length)
    assert np.array_equal(room, values)
    assert [row.ctypes.data % 64 for row in room] == [0, 0, 0]


def test_values_are_combined_by_group_and_by_place():
    rows, (a, b) = RNG(0).normal(size=(50, 3)), RNG(0).integers(0, 3, (2, 50))
    assert np.allclose(group_sums(rows, a, 4), [rows[a == each].sum(axis=0) for each in range(4)])
    expected = np.zeros((3, 4))
    np.maximum.at(expected, (a, b), rows[:, 0])
    assert np.array_equal(combined_at(np.maximum, (3, 4), (a, b), rows[:, 0]), expected)


def test_products_about_an_origin(monkeypatch):
    monkeypatch.setattr(batches, "VALUES", 7)
    vectors, chosen = RNG(0).normal(size=(20, 32)), RNG(0).integers(0, 20, (20, 3))
    moved, offsets = vectors - vectors[0], vectors[chosen] - vectors[:, None]
    assert np.allclose(products.gram_matrix(vectors, vectors[0]), moved @ moved.T)
    assert np.allclose(products.squared_lengths(vectors, vectors[0]), (moved**2).sum(axis=1))
    assert np.allclose(products.projected(vectors, vectors[0], vectors.T), moved @ vectors.T)
    assert np.allclose(products.offset_products(vectors, vectors, chosen), offsets @ offsets.mT)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("outlier", [0, 1e4, 1e12])
def test_nearest_centres_are_those_of_a_sort(outlier, dtype):
    points, centres = (RNG(n).normal(size=(n, 5)).astype(dtype) for n in (200, 30))
    centres[7] += outlier
    exact = ((points[:, None].astype(float) - centres) ** 2).sum(axis=2)
    found, least = nearest_centres(points, centres, 30)
    assert np.allclose(np.take_along_axis(exact, found, 1), np.sort(exact), rtol=1e-4)
    assert np.allclose(least, exact.min(axis=1), rtol=1e-3)
    rough, error = squared_distances(points, centres)
    assert (abs(rough - exact) <= error).all()


@pytest.mark.parametrize("dims", [4, 40])
def test_the_recurrence_equals_its_loop(dims):
    vectors, order = RNG(0).normal(size=(10, dims)) / dims, RNG(0).integers(0, 10, 100)
    target, x = RNG(1).normal(size=(10, 3)), np.column_stack([vectors - 0.1, np.full(10, 0.5)])

    def update(t, i, score):
        return 0.9 + 0.05 / t, np.sign(target[i] - score) / t

    w, history = np.zeros((3, dims + 1)), []
    for t, i in enumerate(order, 1):
        keep, gain = update(t, i, w @ x[i])
        history.append(w := keep * w + np.outer(gain, x[i]))
    span = Span(vectors, np.full(dims, 0.1), 0.5)
    coefficients, mean = span.mean_iterate(update, order, 3, first=41), np.mean(history[40:], 0)
    assert np.allclose(span.combined(coefficients), mean)
    assert np.allclose(span.scores(np.arange(10), coefficients), x @ mean.T)
