import numpy as np
import pytest

from refimpl.kernels.phases import greatest_correlation


@pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
@pytest.mark.parametrize(("rows", "count", "steps"), [(0, 1, 4), (1, 1, 1), (4000, 3, 10)])
def test_it_is_the_greatest_of_every_query_at_every_step(rows, count, steps, dtype):
    rng = np.random.default_rng(0)
    table, queries = (
        (rng.normal(size=(n, 4, 5, 2)) @ [1, 1j]).astype(dtype) for n in (rows, count)
    )
    phases = np.exp(2j * np.pi * np.outer(range(4), range(steps)) / steps)
    expected = np.einsum("nkc,mkc,kt->nmt", table, queries.conj(), phases).real.max(axis=(1, 2))
    assert np.allclose(greatest_correlation(table, queries, steps), expected, atol=1e-4)
