"""``conform --model``: a port of a whole model or index, judged step by step."""

import numpy as np
import pytest

import refimpl
from refimpl.conformance import models, samples, steps
from refimpl.conformance.compare import Mismatch
from refimpl.conformance.port import Functions
from refimpl.conformance.runner import run_checks
from spec_tests.conformance.wrong_ports import WRONG
from spec_tests.support import drawn, small

IMAGES, LABELS = drawn(2)
QUERY = drawn(1, seed=5)[0][2]
STEP_BUGS = [each for each in WRONG if each[1].startswith("MODEL")]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = str(tmp_path_factory.mktemp("models") / "model")
    refimpl.Recognizer(small("mtp-mst")).fit(IMAGES, LABELS).save(path)
    return path


def test_the_steps_end_in_the_products_own_answers(model, tmp_path):
    loaded, reply = refimpl.Recognizer.load(model), steps.predict(model, QUERY)
    assert np.allclose(reply["scores"], loaded.decision_function([QUERY])[0], atol=1e-6)
    assert reply["label"] == loaded.predict([QUERY])[0]
    index = refimpl.Index("dogrsa-polar").add(IMAGES, range(len(IMAGES)))
    index.save(tmp_path / "index")
    reply = steps.search(str(tmp_path / "index"), QUERY, 4)
    assert list(zip(reply["keys"], reply["distances"], strict=True)) == index.search(QUERY, 4)


def test_features_may_come_in_any_order_but_must_all_come(model):
    given, reply = {"path": model, "picture": QUERY}, steps.predict(model, QUERY)
    fields = [f"channel1.{name}" for name in ("row", "col", "descriptors", "words")]
    models.judge(given, reply | {name: reply[name][::-1] for name in fields})
    with pytest.raises(Mismatch, match="the features of channel 1"):
        models.judge(given, reply | {name: reply[name][1:] for name in fields})


@pytest.mark.parametrize("bug", STEP_BUGS, ids=lambda bug: bug[2])
def test_a_bug_in_the_glue_is_blamed_on_its_step(bug, tmp_path):
    op, clause, name, _, function = bug
    checks = [check for check in samples.sample_checks(tmp_path, 0) if check.op == op]
    if "by rows" in name or name == "no square roots":
        checks = [c for c in checks if ("dogrsa" in c.id) == (clause != "MODEL-3")]
    if name == "never unknown":
        checks = [check for check in checks if "unknown" in check.id]
    outcomes = run_checks(Functions({op: function}), checks, "exact")
    first = next(outcome for outcome in outcomes if outcome.status != "passed")
    assert first.detail.splitlines()[0].endswith(f"({clause})")


@pytest.mark.parametrize("name", ["image", "channel0.row", "channel1.words", "vector", "label"])
@pytest.mark.parametrize("junk", [None, "text", np.zeros((2, 2)), np.full(3, 1e30)], ids=repr)
def test_a_reply_of_the_wrong_form_is_a_mismatch_and_no_crash(model, name, junk):
    with pytest.raises(Mismatch, match="the first step that differs"):
        models.judge({"path": model, "picture": QUERY}, steps.predict(model, QUERY) | {name: junk})
