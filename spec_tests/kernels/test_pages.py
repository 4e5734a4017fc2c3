import numpy as np
import pytest

from refimpl.kernels import pages


@pytest.mark.parametrize("page", [1, 24, 100, 10**6])
def test_pages_behave_as_a_list_of_rows(monkeypatch, page):
    monkeypatch.setattr(pages, "PAGE", page)
    rng, table, plain = np.random.default_rng(0), pages.Pages(np.zeros((0, 3), np.int16)), []
    for _ in range(300):
        rows = rng.integers(99, size=(rng.integers(9), 3), dtype=np.int16)
        table.extend(rows)
        plain += rows.tolist()
        for _ in range(min(len(plain), rng.integers(9))):
            assert table.pop().tolist() == plain.pop()
        if plain:
            number = int(rng.integers(len(plain)))
            table[number] = plain[number] = [1, 2, 3]
        assert len(table) == len(plain)
        assert np.vstack(table.arrays()).tolist() == plain
    assert [row.tolist() for row in table.drain()] == plain
    assert np.vstack(table.arrays()).shape == (0, 3)
