"""The tool that makes the manual's accuracy figures: its splits, its short cuts and its cache."""

from dataclasses import replace

import numpy as np
import pytest

import refimpl
from refimpl.pipelines.coders import Llc
from refimpl.pipelines.evaluation import bullseye_score, retrieval_figures
from refimpl.pipelines.extractors import DenseSift, MtpMst, ShapeContext
from refimpl.pipelines.methods import channels
from refimpl.pipelines.rankings import Ranking
from refimpl.pipelines.runner import LOCAL
from spec_tests.support import ROOT, drawn

pytest.importorskip("skimage", reason="the tool needs the dev extra")

from tools.reproduce import caltech, dogrsa_readings, mpeg7, retrieval, torque_readings
from tools.reproduce.__main__ import TABLES
from tools.reproduce.cache import Cache, sources
from tools.reproduce.pools import Pool
from tools.reproduce.recognition import Bench, accuracies, inner_products, stand_ins
from tools.reproduce.report import fill


def objects(classes=4, items=12, views=3):
    names = [[[(c, i, v) for v in range(views)] for i in range(items)] for c in range(classes)]
    return Pool.of("objects", names, codebook=2)


def test_no_tested_object_is_seen_by_training_or_by_a_codebook():
    pool = objects()
    tested_sets = set()
    for train, test in pool.splits(size=5, count=6):
        trained, tested = ({pool.images[i][:2] for i in np.flatnonzero(m)} for m in (train, test))
        assert (len(trained), len(tested)) == (4 * 5, 4 * 7)
        assert not tested & (trained | {image[:2] for image in pool.codebook_images})
        tested_sets.add(frozenset(tested))
    assert len(tested_sets) == 6


def test_stand_ins_score_as_the_vectors_do():
    pool, rng = objects(), np.random.default_rng(0)
    vectors = rng.normal(size=(len(pool.images), 400)) + rng.normal(size=(4, 400))[pool.label] / 6
    vectors[-1], vectors[-2] = 0, vectors[-6]  # A blank image, and a repeated one.
    short = stand_ins(inner_products(vectors))
    expected = accuracies(pool, vectors, vectors, 5, 3, cost=5)
    assert 40 < expected.mean() < 95
    assert accuracies(pool, short, short, 5, 3, cost=5) == pytest.approx(expected)


def test_products_of_extractors_add_up_to_those_of_the_weighted_vectors(tmp_path):
    pool = Pool.of("drawn", [[[image] for image in drawn(2)[0]]], codebook=3)
    sift, context = channels(DenseSift(), Llc(8)), channels(ShapeContext(), Llc(8))
    method = refimpl.Method("both", "cosine", (*sift, replace(context[0], weight=2)))
    bench = Bench(tmp_path, LOCAL, Cache(tmp_path, []))
    first, second = (bench.embed(pool, replace(method, channels=c)) for c in (sift, context))
    joined = np.hstack([first, 2 * second]) / 5**0.5
    assert bench.products(pool, method) == pytest.approx(joined @ joined.T, abs=1e-5)


def test_a_result_is_reused_only_until_a_file_changes(tmp_path):
    code = tmp_path / "code.py"
    code.write_text("threshold = 0.3")
    assert Cache(tmp_path, [code])("figure", lambda: 1) == 1
    assert Cache(tmp_path, [code])("figure", lambda: 2) == 1
    code.write_text("threshold = 0.4")
    assert Cache(tmp_path, [code])("figure", lambda: 3) == 3


def test_the_cache_watches_the_library_and_the_tool():
    watched = "refimpl/torque/forces.py", "refimpl/kernels/rows.py", "tools/reproduce/pools.py"
    assert {ROOT / name for name in watched} <= set(sources())


def test_the_departures_lead_to_mtp_mst():
    *_, last = caltech.steps().values()
    assert replace(last, name="mtp-mst") == refimpl.METHODS["mtp-mst"]


def test_the_readings_start_from_the_methods_as_they_ship():
    image = drawn(1)[0][0]
    assert refimpl.METHODS["mtp-mst-literal"].channels[0].features == MtpMst()
    for ours, read in zip(MtpMst()(image), torque_readings.Reading()(image), strict=True):
        np.testing.assert_allclose(read.descriptors, ours.descriptors, atol=1e-6)
    # They differ in rounding the centroid and the radii.
    assert dogrsa_readings.Reading()(image) * 3 == pytest.approx(refimpl.dogrsa(image), abs=0.03)


def test_retrieval_scores_agree_with_those_of_evaluate():
    label = np.repeat(range(3), 20)
    distances = np.random.default_rng(0).random((60, 60)) - 0.2 * (label[:, None] == label)
    everything = Ranking(label, label[distances.argsort()])
    assert mpeg7.bullseye(distances, label).mean() == pytest.approx(bullseye_score([everything]))
    [stored] = retrieval.halves(label, 1)
    half = Ranking(label[~stored], label[stored][distances[~stored][:, stored].argsort()])
    figures = retrieval.scores(distances, label, 1).mean(axis=(1, 2))
    assert figures == pytest.approx(retrieval_figures([half], 3)[:3])


@pytest.mark.parametrize("name", TABLES)
def test_each_table_has_its_place_in_the_manual(name, tmp_path):
    page = tmp_path / "page.md"
    page.write_text((ROOT / "docs" / TABLES[name][0]).read_text("utf-8"), "utf-8")
    fill(page, name, "| fresh |\n")
    assert f"<!-- {name} -->\n| fresh |\n<!-- end -->" in page.read_text("utf-8")
