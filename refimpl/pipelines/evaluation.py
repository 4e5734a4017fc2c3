"""Measuring a method: recognition (Xu et al. §4.2), retrieval (DoGRSA's Table 1), bull's-eye."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..image import Array
from ..matching.pegasos import svm_scores
from ..matching.training import train_svm
from .encoder import Encoder, allocate, embed_all
from .methods import Method, method_named
from .rankings import NO_MATCH, TOO_FEW, AnyAngleSearch, Ranking, UprightSearch
from .runner import LOCAL, Runner
from .splits import Classes, Groups, Pool
from .vectorizer import fit_encoder

CODEBOOK_IMAGES = 5  # Of each class: so that one codebook serves every training size.


class Recognition(NamedTuple):
    """The outcome of one split, at one training size."""

    train: int
    confusion: Array
    """(classes, classes + 1) counts of true class by answer; the last answer is "no contours"."""

    @property
    def by_class(self) -> Array:
        """Each class's accuracy, in percent."""
        return 100 * self.confusion.diagonal() / self.confusion.sum(axis=1)

    @property
    def accuracy(self) -> float:
        """Mean per-class accuracy, in percent."""
        return float(self.by_class.mean())


class Retrieval(NamedTuple):
    """The outcome of one split; figures are means over the queries, in percent."""

    accuracy: float
    """The first match is of the query's class."""
    precision_at_10: float
    mean_average_precision: float
    confusion: Array
    """As in `Recognition`, with the first match's class as the answer."""


def evaluate_recognition(
    classes: Classes,
    method: str | Method = "mtp-mst",
    *,
    train: Sequence[int] = (15,),
    test: int = 50,
    seed: int = 0,
    any_angle: bool = False,
    groups: Groups | None = None,
    runner: Runner = LOCAL,
) -> list[Recognition]:
    """One random split of each class's images, scored at every training size in one pass.

    Each class is shuffled; for each size, it trains on that many and tests on the next `test`.
    With `groups`, it trains on images from half of its groups, and tests on images from the rest.
    Codebooks see only images that are training images at every size.
    """
    method = method_named(method)
    split = Split(classes, method, train, test, seed, runner, any_angle=any_angle, groups=groups)
    return [split.score(size) for size in train]


class Split:
    """The encoded images of `evaluate_recognition`, ready to be scored in several ways."""

    def __init__(
        self,
        classes: Classes,
        method: Method,
        train: Sequence[int],
        test: int,
        seed: int,
        runner: Runner,
        *,
        any_angle: bool = False,
        groups: Groups | None = None,
    ) -> None:
        if min(train, default=0) < 1 or test < 1:
            raise ValueError("each class needs at least one training and one test image")
        pool = Pool.of(classes, groups, least=max(train) + 1)
        self.names, self.cost, self.test, self.seed = pool.names, method.cost, test, seed
        # Groups keep the test images apart from all that any size trains on.
        self.first_test_rank = 0 if groups is None else max(train)
        ranks = pool.ranks(max(train), np.random.default_rng(seed))
        # In order of rank, each size's training and test images are unbroken runs of rows.
        used = np.argsort(ranks, stable=True)[: np.count_nonzero(ranks < max(train) + test)]
        sources, self.labels, self.ranks = pool.pick(used), pool.labels[used], ranks[used]
        self.vectors = allocate(len(sources), method.length, trained=max(train) * len(classes))
        for_codebooks = sources[: np.count_nonzero(ranks < min(CODEBOOK_IMAGES, *train))]
        encoder = fit_encoder(method, for_codebooks, seed, runner, any_angle)
        self.kept, self.blank = embed_all(encoder, sources, self.vectors, runner)

    def score(self, size: int, columns: slice = slice(None)) -> Recognition:
        """Train on `size` images a class. Some `columns` alone score what their channels would."""
        first = max(size, self.first_test_rank)
        trained, tested = self._rows(0, size), self._rows(first, first + self.test)
        missed = [each for each in self.blank if first <= self.ranks[each] < first + self.test]
        labels = self.labels[self.kept[trained]]
        truth = self.labels[[*self.kept[tested], *missed]]
        if lacking := np.setdiff1d(range(len(self.names)), np.intersect1d(labels, truth)).tolist():
            name = self.names[lacking[0]]
            raise ValueError(f"class '{name}' has too few readable images with contours")
        svm = train_svm(self.vectors[trained, columns], labels, cost=self.cost, seed=self.seed)
        answers = svm_scores(self.vectors[tested, columns], svm).argmax(axis=1)
        answers = np.pad(answers, (0, len(missed)), constant_values=NO_MATCH)
        return Recognition(size, _confusion(truth, answers, len(self.names)))

    def _rows(self, first_rank: int, end_rank: int) -> slice:
        """The rows of `vectors` that hold the images from one rank up to another."""
        return slice(*np.searchsorted(self.ranks[self.kept], [first_rank, end_rank]))


def evaluate_retrieval(
    classes: Classes,
    method: str | Method = "dogrsa",
    *,
    splits: int = 1,
    seed: int = 0,
    any_angle: bool = False,
    groups: Groups | None = None,
    runner: Runner = LOCAL,
) -> list[Retrieval]:
    """Store a random half of each class and query with the other half, `splits` times.

    With `groups`, the halves are of each class's groups. Any codebook is learned from the stored
    half, afresh for each split.
    """
    method, rng = method_named(method), np.random.default_rng(seed)
    pool = Pool.of(classes, groups, least=2)
    results = []
    for split in range(splits):
        stored = pool.first_half(rng)
        if method.learns or split == 0:
            search = _search(pool, stored, method, seed, any_angle, runner)
        results.append(retrieval_figures(search.rankings(stored, ~stored), len(pool.names)))
    return results


def evaluate_bullseye(
    classes: Classes,
    method: str | Method = "dogrsa",
    *,
    seed: int = 0,
    any_angle: bool = False,
    runner: Runner = LOCAL,
) -> float:
    """The bull's-eye score of MPEG-7's shape test, in percent.

    Every image is stored, and every image is a query. One from a class of ``n`` scores the share
    of those ``n``, itself included, among its ``2n`` nearest. As in an `Index`, any codebook is
    learned from the stored images, without their labels.
    """
    pool = Pool.of(classes, None, least=2)
    everything = np.ones(len(pool.sources), bool)
    search = _search(pool, everything, method_named(method), seed, any_angle, runner)
    return bullseye_score(search.rankings(everything, everything))


def retrieval_figures(rankings: Iterable[Ranking], classes: int) -> Retrieval:
    """Sum up queries of so many classes."""
    truth, answers, at_ten, average = [], [], [], []
    for asked, found in rankings:
        right = found == asked[:, None]
        precision = right.cumsum(axis=1) / np.arange(1, right.shape[1] + 1)
        truth += asked.tolist()
        answers += found[:, 0].tolist()
        at_ten += right[:, :10].mean(axis=1).tolist()
        average += ((right * precision).sum(axis=1) / right.sum(axis=1).clip(1)).tolist()
    first = _percent(np.equal(truth, answers).tolist())
    confusion = _confusion(np.array(truth), np.array(answers), classes)
    return Retrieval(first, _percent(at_ten), _percent(average), confusion)


def bullseye_score(rankings: Iterable[Ranking]) -> float:
    """The mean share, in percent, of a query's ``n`` stored classmates among its ``2n`` nearest."""
    shares = []
    for asked, found in rankings:
        right = found == asked[:, None]
        classmates = right.sum(axis=1)
        near = np.arange(right.shape[1]) < 2 * classmates[:, None]
        shares += ((right & near).sum(axis=1) / classmates.clip(1)).tolist()
    return _percent(shares)


def _search(
    pool: Pool, stored: Array, method: Method, seed: int, any_angle: bool, runner: Runner
) -> UprightSearch | AnyAngleSearch:
    """A search of the pool, with any codebook learned from the images of the mask `stored`."""
    sources = pool.pick(np.flatnonzero(stored))
    encoder = Encoder.fit(method, sources, seed, runner)
    return (AnyAngleSearch if any_angle else UprightSearch)(pool, encoder, runner)


def _percent(shares: Sequence[float]) -> float:
    """The mean of each query's share, in percent."""
    if not shares:
        raise ValueError(TOO_FEW)
    return 100 * float(np.mean(shares))


def _confusion(truth: Array, answers: Array, classes: int) -> Array:
    """Counts of true class by answer. `NO_MATCH`, as an index, is the last column."""
    counts = np.zeros((classes, classes + 1), int)
    np.add.at(counts, (truth, answers), 1)
    return counts
