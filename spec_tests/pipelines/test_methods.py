import json
import re
from dataclasses import fields

import numpy as np
import pytest

import refimpl
from refimpl import METHODS, Channel, Method
from refimpl.pipelines import encoder
from refimpl.pipelines.coders import Coder, Llc, Vlad
from refimpl.pipelines.encoder import Encoder
from refimpl.pipelines.extractors import DenseMst, DenseSift, Dogrsa, MtpMst
from refimpl.pipelines.methods import channels
from refimpl.pipelines.parameters import Parameters
from refimpl.pipelines.runner import LOCAL
from spec_tests.support import ROOT, drawn, small

IMAGES, _ = drawn(3)
FORMAT_1 = ROOT / "spec_tests/files/format-1"


def opened(name):
    arrays = dict(np.load(FORMAT_1 / f"{name}.npz"))
    return json.loads(arrays.pop("header").tobytes()), arrays


def test_the_literal_method_has_no_departure():
    for channel in METHODS["mtp-mst-literal"].channels:
        features, coder = channel.features, channel.coder
        assert (features.thin, features.soft, features.threshold) == (True, 0, 0.3)
        assert (features.limit, features.align) == (None, True)
        assert (coder.words, coder.neighbours, coder.regulariser) == (2048, 5, 1e-4)


def test_the_default_extractor_finds_nothing_on_a_straight_edge():
    row, col = np.indices((120, 150))
    edge = (row - 60 > 0.4 * (col - 75)).astype(np.uint8) * 255
    assert [len(part.row) for part in MtpMst()(edge)] == [0, 0]
    assert sum(len(part.row) for part in MtpMst(thin=False)(edge)) > 1000


def test_a_method_of_format_1_gains_the_fields_that_keep_its_meaning():
    method = Encoder.restore(*opened("every-channel")).method
    assert (method.trim, method.draft) == (False, False)
    assert method.channels[0].features == MtpMst(thin=False, limit=300, align=False)
    assert method.channels[1].features == DenseMst((5, 7, 9, 11, 15, 19, 23))


def test_a_later_format_is_given_no_defaults():
    header, arrays = opened("model")
    with pytest.raises(KeyError, match=r"Method\.draft"):
        Encoder.restore(header | {"format": 2}, arrays)


@pytest.mark.parametrize("whole", [np.int8, np.uint8, np.int16, np.uint64, np.float32])
def test_numpy_numbers_mean_what_pythons_do(whole):
    def made(number, scales):
        features = MtpMst(scales=scales, limit=number(100), soft=number(120), thin=np.True_)
        coder = Llc(number(100), grids=[number(4)], sample=number(127))
        return Method("m", "cosine", channels(features, coder), longest=number(50))

    given, plain = made(whole, np.array([5, 9], whole)), made(int, (5, 9))
    assert repr(given) == repr(plain)
    assert given.length == 1600


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: MtpMst(c=None), r"MtpMst\.c must be a number from 0 to 1, not None"),
        (lambda: MtpMst(threshold=np.nan), r"MtpMst\.threshold"),
        (lambda: MtpMst(thin="no"), r"MtpMst\.thin must be of type bool"),
        (lambda: MtpMst(limit=0), r"MtpMst\.limit must be a whole number from 1"),
        (lambda: DenseSift(sizes=16), r"DenseSift\.sizes must be a tuple"),
        (lambda: DenseSift(sizes=(10**9,)), r"DenseSift\.sizes"),
        (lambda: DenseMst(sides=(4,)), "odd"),
        (lambda: Coder().encode(DenseSift()(IMAGES[0])[0], {}), "one signature"),
        (lambda: Dogrsa(radii=10**12), r"Dogrsa\.radii"),
        (lambda: Llc(2.5), r"Llc\.words"),
        (lambda: Vlad("8"), r"Vlad\.words"),
        (lambda: Channel(Coder(), Coder()), r"Channel\.features"),
        (lambda: Channel(Dogrsa(), Coder(), weight=-1), r"Channel\.weight"),
        (lambda: Method("m", "polar", channels(Dogrsa(), Coder())), "needs one channel"),
        (lambda: Method("m", "cosine", ()), r"Method\.channels"),
        (lambda: Method("m", "cosine", channels(Dogrsa(), Coder(), Coder())).length, "no part 1"),
    ],
)
def test_a_senseless_parameter_is_refused_by_name(make, message):
    with pytest.raises(ValueError, match=message):
        make()


@pytest.mark.parametrize(
    "damage",
    [
        np.transpose,
        np.ravel,
        lambda array: array[:0],
        lambda array: np.concatenate([array, array]),
        lambda array: array * np.nan,
        lambda array: array + np.float32(1e30),
        lambda array: array.astype(int),
    ],
)
def test_a_learned_array_that_does_not_fit_is_refused(damage):
    header, arrays = opened("every-channel")
    for name in (name for name, array in arrays.items() if "." in name and array.ndim == 2):
        with pytest.raises(ValueError, match=name.split(".")[1]):
            Encoder.restore(header, arrays | {name: damage(arrays[name])})


def test_spreads_of_zero_are_refused():
    header, arrays = opened("every-channel")
    with pytest.raises(ValueError, match="spreads"):
        Encoder.restore(header, arrays | {"channel10.spreads": 0 * arrays["channel10.spreads"]})


@pytest.mark.parametrize("sampled", [4, 512])
def test_codebooks_do_not_depend_on_the_order_of_the_images(monkeypatch, sampled):
    monkeypatch.setattr(encoder, "SAMPLED_IMAGES", sampled)

    def centres(images, seed=0):
        return Encoder.fit(small("sift-llc", 8), images, seed, LOCAL).learned[0]["centres"]

    assert np.array_equal(centres(IMAGES), centres([*IMAGES[4:], *IMAGES[3::-1]]))
    assert not np.array_equal(centres(IMAGES), centres(IMAGES, seed=1))


def test_all_sizes_reaches_the_detector():
    def count(all_sizes):
        return sum(len(part.row) for part in MtpMst(all_sizes=all_sizes)(IMAGES[0]))

    assert count(True) == len(refimpl.mtp(IMAGES[0], all_sizes=True)) < count(False)


def test_the_manual_lists_every_field_and_gives_each_methods_length():
    stored, table = ((ROOT / "docs" / page).read_text() for page in ("format.md", "methods.md"))
    for name, kind in Parameters.storable.items():
        assert f"`{name}`" in stored or name in ("Codebook", "Pyramid")
        assert [field.name for field in fields(kind) if f"`{field.name}`" not in stored] == []
    for name, method in METHODS.items():
        assert re.search(rf"^\| `{re.escape(name)}` .*\| {method.length:,} \|$", table, re.M), name


def test_only_our_own_methods_trim():
    trimming = {name for name, method in METHODS.items() if method.trim}
    assert trimming == {"mst-sift-vlad", "curvature-vlad", "dogrsa-joint", "dogrsa-polar"}
    assert all(method.draft for method in METHODS.values())
