import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from refimpl.kernels.reordering import reorder_rows


@given(st.integers(0, 12).flatmap(lambda rows: st.permutations(range(rows))))
def test_reordering_in_place_equals_indexing(order):
    order = np.array(order, int)
    table = np.arange(3 * len(order)).reshape(-1, 3)
    expected = table[order]
    reorder_rows(table, order)
    assert np.array_equal(table, expected)
