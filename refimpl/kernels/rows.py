"""Scoring the rows of a large table, and finding the best few."""

from collections.abc import Callable

import numpy as np

from . import Array

BLOCK = 1 << 19  # Bytes worked on at once, so that intermediate results stay in cache.
PROBES = 32  # Rows scored in advance, for each one wanted, to tell how good is good.
UNITS = 65_000  # The greatest total in 16 bits, with room to spare for rounding.

Score = Callable[[Array], Array]


def by_blocks(score: Score, table: Array, *, passes: int = 1) -> Array:
    """``score(table)``, whose last axis runs over the rows, worked out a few rows at a time.

    A `score` that makes so many `passes` over the rows at once gets fewer of them.
    """
    step = max(1, BLOCK // max(1, passes * table[:1].nbytes))
    starts = range(0, max(1, len(table)), step)
    return np.concatenate([score(table[start : start + step]) for start in starts], axis=-1)


def least_few(values: Array, count: int, *, slack: float = 0) -> Array:
    """The indices of the `count` least finite values, and of any within `slack` of the last."""
    last = np.partition(values, count - 1)[count - 1] if len(values) > count else np.inf
    return np.flatnonzero((values <= last + slack) & (values < np.inf))


class Sieve:
    """Finds the rows that may score best, if ``score ≤ Σ min(query, row) / Σ row``.

    A large table of values that are not negative is read at the speed of memory, so the sieve
    reads a 16-bit copy, and at first only the half of the columns in which the query has most to
    lose. A row's sum can be greater by no more than a unit a column for rounding, and the query's
    share of the rest.
    """

    def __init__(self, table: Array) -> None:
        self.table = table
        totals = table.sum(axis=1)
        self.scale = UNITS / float(totals.max() or 1)
        self.columns = by_blocks(self._rounded_columns, table)
        self.share_of_unit = 1 / np.where(totals > 0, self.scale * totals, np.inf)
        self.greatest_share = float(self.share_of_unit.max() or 1)

    @staticmethod
    def pays(rows: int, count: int) -> bool:
        """Whether a table is long enough to sieve for `count` rows."""
        return rows > 32 * PROBES * count

    def keep(self, query: Array, count: int, score: Score) -> Array:
        """A few row numbers, in order, among which are all of the `count` best and their ties.

        `score` takes rows of the table, and gives nothing below zero.
        """
        units = (query * self.scale).clip(max=UNITS).astype(np.uint16)
        sample = self.table[:: len(self.table) // 64]
        shortfall = np.minimum(sample - query, 0).sum(axis=0)
        first, rest = np.array_split(np.argsort(shortfall), 2)
        sums, least = np.zeros((2, len(self.table)), np.uint16)
        for columns, unread in (first, self.scale * query[rest].sum(dtype=float)), (rest, 0):
            for column in columns:
                least[:] = units[column]  # NumPy's minimum is slower against a constant.
                sums += np.minimum(self.columns[column], least, out=least)
            probes = _best_of_stretches(sums, PROBES * count)
            bar = float(np.sort(score(self.table[probes]))[-count])
            slack = unread + 1.01 * len(query) + 2  # The exact sums round a little too.
            rows = np.flatnonzero(sums >= int(max(bar / self.greatest_share - slack, 0)))
            rows = rows[(sums[rows] + slack) * self.share_of_unit[rows] >= bar]
            if len(rows) < len(sums) // 64:
                break
        return rows

    def _rounded_columns(self, rows: Array) -> Array:
        return (rows * self.scale).T.astype(np.uint16, order="C")


def _best_of_stretches(scores: Array, count: int) -> Array:
    """The index of the greatest score in each of `count` equal stretches."""
    length = len(scores) // count
    stretches = scores[: count * length].reshape(count, length)
    return stretches.argmax(axis=1) + length * np.arange(count)
