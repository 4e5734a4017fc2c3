"""``refimpl conform`` against real child processes, sound and not."""

import io
import json
import os
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest
from PIL import Image

import refimpl
from refimpl.conformance import wire
from refimpl.conformance.operations import OPERATIONS
from refimpl.conformance.photographs import photograph_checks
from refimpl.conformance.port import REFERENCE, serve
from refimpl.conformance.scenes import Seeded
from refimpl.conformance.suite import GROUPS
from spec_tests.support import ROOT, drawn

SERVE = ("--", sys.executable, "-m", "refimpl", "serve")
VECTORS = ("--examples", 0, "--only", "normalise,windows")


def fake(*fault):
    return "--", sys.executable, Path(__file__).with_name("fake_port.py"), *fault


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))


def statuses(lines):
    return {check["id"]: check for check in json.loads(lines[0])["checks"]}


def test_the_reference_conforms_with_its_times_and_nothing_is_left_behind(cli):
    status, out, _ = cli("conform", *SERVE)
    assert status == 0
    assert out[-1].startswith(f"conforms to spec 2.0 in {len(GROUPS)} operations")
    assert re.search(r"^mtp .* \d+\.\d +\d+\.\d$", "\n".join(out), re.MULTILINE)
    assert os.listdir() == []


def test_large_cases_pass_through_the_protocol(cli):
    options = "--large", "--examples", 0, "--only", "dogrsa,aligned", "--json"
    status, out, _ = cli("conform", *options, *SERVE)
    assert (status, sum("/large-" in name for name in statuses(out))) == (0, 2)


def test_a_users_picture_is_not_cut_and_names_the_first_stage_that_differs(cli):
    Path("mine").mkdir()
    picture = Seeded("mine", style="clutter").image(40, 1700)
    Image.fromarray(picture).save("mine/wide.png")
    only = "--only", "grey,shrink,normalise,mtp"
    status, out, err = cli("conform", *only, "--inputs", "mine", *fake("tall"))
    assert (status, "the first operation that differs is normalise" in out[-1]) == (1, True)
    assert "shrunk to 300 pixels" in err[0]

    requests = []

    def recording(op, args):
        requests.append(args)
        return REFERENCE(op, args)

    recording.time, recording.slack = REFERENCE.time, 0
    for check in photograph_checks("wide", picture, ["grey", "shrink", "mtp", "llc"], 0):
        check.run(recording, "exact")
    assert requests[0]["picture"].shape == requests[1]["image"].shape == picture.shape
    assert [each["limit"] for each in requests[2:5]] == [15_000, None, 8000]
    assert requests[5]["centres"].shape == (2048, 363)


def test_a_bug_that_the_vectors_miss_is_found_shrunk_drawn_and_replayed(cli):
    status, out, _ = cli("conform", "--only", "normalise", "--picture", "a.png", *fake("tall"))
    assert (status, Image.open("a.png").width) == (1, 1300)
    assert out[0] == "FAILED normalise/drawn (TORQUE-4)"
    assert re.search(r"shrunk from .* to rows = 1, cols = 1, ", out[3])
    saved = next(line for line in out if "--replay" in line).split()[-1]
    record = wire.loads(Path(saved).read_text())
    error = record["actual"]["torque"] - record["expected"]["torque"]
    assert error == pytest.approx(refimpl.normalise(**record["args"] | {"sums": 1}))
    before = Path(saved).stat()
    assert cli("conform", "--replay", saved, *fake("tall"))[0] == 1
    assert Path(saved).stat().st_mtime_ns == before.st_mtime_ns
    assert cli("conform", "--replay", saved, *SERVE)[0] == 0


def test_state_left_by_one_request_is_found_and_replayed(cli):
    _, out, _ = cli("conform", "--only", "normalise", "--examples", 1, "--json", *fake("cache"))
    found = statuses(out)["normalise/sequence"]
    assert "the request before it differed in diagonal" in found["detail"]
    assert cli("conform", "--replay", found["saved"], *fake("cache"))[0] == 1


def test_a_model_is_checked_from_picture_to_label_and_its_failure_replayed(cli, folder):
    refimpl.Recognizer("dogrsa").fit(*drawn(2)).save("model")
    assert cli("conform", "--model", "model", "--inputs", folder / "disc", *SERVE)[0] == 0
    status, out, _ = cli("conform", "--model", "model", *fake("glue"))
    assert (status, "first step that differs is the joined vector" in out[-1]) == (1, True)
    assert "    how: the wrong values are 2 times the right ones" in out
    assert cli("conform", "--replay", "conform-failures/predict.small.json", *fake("glue"))[0] == 1
    assert "predict unsupported" in cli("conform", "--model", "model", *fake("partial"))[1][-1]


def test_a_failed_property_is_replayed(cli):
    script = (
        "import sys, refimpl; from refimpl.conformance.port import *\n"
        "serve(Functions({'dogrsa': lambda i, **k: refimpl.dogrsa(i, **k) + i.mean()}),"
        " sys.stdin.buffer, sys.stdout)"
    )
    broken = "--", sys.executable, "-c", script
    _, out, _ = cli("conform", "--only", "dogrsa", "--examples", 3, "--json", *broken)
    saved = statuses(out)["dogrsa/inversion_keeps_the_signature"]["saved"]
    assert "signature of the negative" in cli("conform", "--replay", saved, *broken)[1][1]
    assert cli("conform", "--replay", saved, *SERVE)[0] == 0


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("crash", "exited with status 7\nits standard error ends:\nabout to go wrong"),
        ("error", "replied with an error: ArithmeticError: no good"),
        ("garbage", "wrote b'debug: here\\n', which is not a reply"),
        ("list", "not a reply"),
        ("nan", "NaN is not JSON"),
        ("short", "shape [2, 3] has 1 values"),
        ("wrapped", "uint8 holds 256"),
        ("flood", "a line of over 512 MB"),
        ("shout", "no reply in 4 s"),
    ],
)
def test_a_misbehaving_port_costs_one_case(cli, fault, said):
    options = *VECTORS, "--timeout", 4 if fault == "shout" else 30, "--json", "--junit", "j.xml"
    status, out, _ = cli("conform", *options, *fake(fault))
    wrong = [check for check in statuses(out).values() if check["status"] != "passed"]
    assert (status, [check["id"] for check in wrong]) == (1, ["normalise/diagonal"])
    assert said in wrong[0]["detail"]
    assert ElementTree.parse("j.xml").getroot().get("failures") == "2"  # With the verdict.


def test_a_hung_port_and_its_children_are_ended(cli):
    status, out, _ = cli("conform", *VECTORS, "--timeout", 4, *fake("hang", "pids"))
    assert status == 1
    assert "\x1b" not in "".join(out)
    left = [psutil.Process(p) for p in json.loads(Path("pids").read_text()) if psutil.pid_exists(p)]
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in left)


def test_a_port_that_always_dies_ends_the_run_with_a_reason(cli):
    hello = json.dumps({"result": {"spec": "2.0", "operations": list(OPERATIONS)}})
    status, out, _ = cli("conform", "--", sys.executable, "-c", f"input(); print({hello!r})")
    assert status == 1
    assert "some checks were not run, after the port failed to reply several times" in out


@pytest.mark.parametrize("script", ["pass", 'input(); print(\'{"result": {"spec": "0.9"}}\')'])
def test_a_port_that_fails_hello_does_not_conform(cli, script):
    status, out, _ = cli("conform", *VECTORS, "--", sys.executable, "-c", script)
    assert (status, out[-1].startswith("does not conform: hello")) == (1, True)


def test_a_port_of_the_old_specification_is_told_so_in_one_line(cli):
    hello = json.dumps({"result": {"spec": "1.0", "operations": []}})
    status, out, _ = cli("conform", "--", sys.executable, "-c", f"input(); print({hello!r})")
    assert (status, len(out), "follows specification 1.0" in out[0]) == (1, 1, True)


@pytest.mark.parametrize(
    "arguments",
    [("--", "no-such-program"), ("--partial", "--only", "windows", *fake("partial"))],
    ids=["cannot start", "passes nothing"],
)
def test_a_run_that_checks_nothing_leaves_reports_that_fail(cli, arguments):
    reports = "--junit", "j.xml", "--json", "j.json"
    assert cli("conform", *VECTORS, *reports, *SERVE)[0] == 0
    assert cli("conform", *reports, *arguments)[0] != 0
    assert ElementTree.parse("j.xml").getroot().get("failures") == "1"
    assert json.loads(Path("j.json").read_text())["conforms"] is False


def test_no_report_overwrites_the_known_failures(cli):
    Path("known").write_text("normalise/diagonal")
    assert cli("conform", "--known-failures", "known", "--json", "known", *SERVE)[0] == 2
    assert Path("known").read_text() == "normalise/diagonal"


def test_an_unsupported_operation_is_never_a_pass(cli):
    status, out, _ = cli("conform", *VECTORS, *fake("partial"))
    assert status == 1
    assert out[-1].startswith("incomplete: windows unsupported")
    status, out, _ = cli("conform", "--partial", *fake("partial"))
    assert (status, f"in 1 operation; the other {len(GROUPS) - 1}" in out[-1]) == (0, True)
    assert cli("conform", "--partial", "--only", "windows", *fake("partial"))[0] == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_known_failures_must_go_on_failing(cli, encoding):
    Path("known").write_text("# ours\r\n\r\n normalise/diagonal  # soon\r\n", encoding)
    assert cli("conform", *VECTORS, "--known-failures", "known", *fake("error"))[0] == 0
    status, out, _ = cli("conform", *VECTORS, "--known-failures", "known", *SERVE)
    assert (status, out[1].strip()) == (1, "passes now: take it off the known failures")


@pytest.mark.parametrize(
    "arguments",
    [
        (),
        ("--", "no-such-program"),
        ("--only", "sobel", *SERVE),
        ("--replay", __file__, *SERVE),
        ("--known-failures", __file__, *SERVE),
        ("--junit", "missing/j.xml", *SERVE),
        ("--timeout", "0", *SERVE),
        ("--model", __file__, *SERVE),
        ("--picture", "a.txt", *SERVE),
    ],
)
def test_misuse_gets_one_line_and_status_2(cli, arguments):
    status, out, err = cli("conform", *arguments)
    assert (status, out, len(err)) == (2, [], 1)


def test_serve_answers_as_the_specification_shows_and_survives_bad_requests():
    page = (ROOT / "docs/spec/operations.md").read_text()
    request, reply = re.findall("[→←] (.*)", page)[2:]
    lines = ["{", '{"op": "sobel"}', '{"op": "shrink", "args": {}}', "", request]
    serve(REFERENCE, map(str.encode, lines), replies := io.StringIO())
    *others, last = replies.getvalue().splitlines()
    assert [next(iter(json.loads(each))) for each in others] == ["error", "unsupported", "error"]
    assert json.loads(last)["result"] == json.loads(reply)["result"]
