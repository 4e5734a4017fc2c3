"""A table that grows without being copied."""

from collections.abc import Iterator

import numpy as np

from . import Array

PAGE = 1 << 27  # Bytes in a page: growing or draining a table holds no more than this twice.


class Pages:
    """A list of rows like those of `template`, held in a few large arrays."""

    def __init__(self, template: Array) -> None:
        self._pages = [template[:0].copy()]
        self._rows_a_page = max(1, PAGE // max(1, template.shape[1] * template.itemsize))
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def __setitem__(self, number: int, row: Array) -> None:
        page, place = divmod(number, self._rows_a_page)
        self._pages[page][place] = row

    def extend(self, rows: Array) -> None:
        """Append copies of these rows."""
        while len(rows):
            page, place = divmod(self._count, self._rows_a_page)
            end = min(place + len(rows), self._rows_a_page)
            self._make_room(page, end)
            self._pages[page][place:end], rows = rows[: end - place], rows[end - place :]
            self._count += end - place

    def pop(self) -> Array:
        """Remove the last row, and return a view of it that lasts until the next `extend`."""
        self._count -= 1
        page, place = divmod(self._count, self._rows_a_page)
        del self._pages[page + 1 :]
        return self._pages[page][place]

    def arrays(self) -> list[Array]:
        """Views, at least one, that hold all the rows in order."""
        starts = range(0, max(1, self._count), self._rows_a_page)
        return [page[: self._count - at] for at, page in zip(starts, self._pages, strict=False)]

    def drain(self) -> Iterator[Array]:
        """Every row in order, giving up each page as it is passed. The table is left empty."""
        arrays = self.arrays()
        self._pages, self._count = [arrays[0][:0].copy()], 0
        while arrays:
            yield from arrays.pop(0)

    def _make_room(self, page: int, rows: int) -> None:
        """Only the first page grows by doubling, so that a small table stays small."""
        first = self._pages[0]
        if page == len(self._pages):
            self._pages.append(np.zeros(first.shape, first.dtype))
        elif rows > len(first):
            size = 2 * rows if 4 * rows <= self._rows_a_page else self._rows_a_page
            self._pages[0] = np.zeros((size, first.shape[1]), first.dtype)
            self._pages[0][: self._count] = first[: self._count]
