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

from refimpl.conformance.operations import OPERATIONS
from refimpl.conformance.port import REFERENCE, serve
from spec_tests.support import ROOT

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


def test_the_reference_conforms_and_nothing_is_left_behind(cli):
    status, out, _ = cli("conform", *SERVE)
    assert status == 0
    assert out[-1].startswith(f"conforms to spec 1.0 in {len(OPERATIONS)} operations")
    assert os.listdir() == []


def test_large_cases_pass_through_the_protocol(cli):
    options = "--large", "--examples", 0, "--only", "mtp,mst,llc,spm,extrema,shrink", "--json"
    status, out, _ = cli("conform", *options, *SERVE)
    assert (status, sum("/large-" in name for name in statuses(out))) == (0, 8)


def test_a_users_picture_names_the_first_stage_that_differs(cli, folder):
    for path in sorted(folder.glob("disc/*"))[1:]:
        path.unlink()
    status, out, _ = cli("conform", "--inputs", folder / "disc", *fake("tall"))
    assert status == 1
    assert "the first operation that differs is normalise" in out[-1]
    assert sum(line.startswith("FAILED") for line in out) == 1


def test_a_bug_that_the_vectors_miss_is_found_shrunk_and_replayed(cli):
    status, out, _ = cli("conform", "--only", "normalise", *fake("tall"))
    assert status == 1
    assert out[0] == "FAILED normalise/generated (TORQUE-4)"
    assert re.match(r" +torque\[0, 0\]: expected 0.0, got 0.0005", out[1])
    assert out[2].strip() == "given sums = [[0]], height = 15, width = 1, diagonal = False"
    saved = out[3].split()[-1]
    assert cli("conform", "--replay", saved, *fake("tall"))[0] == 1
    assert cli("conform", "--replay", saved, *SERVE)[0] == 0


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
        ("flood", "a line of over 128 MB"),
        ("shout", "no reply in 4 s"),
    ],
)
def test_a_misbehaving_port_costs_one_case(cli, fault, said):
    options = *VECTORS, "--timeout", 4 if fault == "shout" else 30, "--json", "--junit", "j.xml"
    status, out, _ = cli("conform", *options, *fake(fault))
    wrong = [check for check in statuses(out).values() if check["status"] != "passed"]
    assert (status, [check["id"] for check in wrong]) == (1, ["normalise/diagonal"])
    assert said in wrong[0]["detail"]
    assert ElementTree.parse("j.xml").getroot().get("failures") == "1"


def test_a_hung_port_and_its_children_are_ended(cli):
    status, out, _ = cli("conform", *VECTORS, "--timeout", 4, *fake("hang", "pids"))
    assert status == 1
    assert "\x1b" not in "".join(out)
    left = [psutil.Process(p) for p in json.loads(Path("pids").read_text()) if psutil.pid_exists(p)]
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in left)


def test_a_port_that_always_dies_ends_the_run_with_a_reason(cli):
    hello = json.dumps({"result": {"spec": "1.0", "operations": list(OPERATIONS)}})
    status, out, _ = cli("conform", "--", sys.executable, "-c", f"input(); print({hello!r})")
    assert status == 1
    assert "some checks were not run, after the port failed to reply several times" in out


@pytest.mark.parametrize("script", ["pass", 'input(); print(\'{"result": {"spec": "0.9"}}\')'])
def test_a_port_that_fails_hello_does_not_conform(cli, script):
    status, out, _ = cli("conform", *VECTORS, "--", sys.executable, "-c", script)
    assert (status, out[-1]) == (1, "does not conform: the port did not start")


def test_an_unsupported_operation_is_never_a_pass(cli):
    status, out, _ = cli("conform", *VECTORS, *fake("partial"))
    assert status == 1
    assert out[-1].startswith("incomplete: windows unsupported")
    status, out, _ = cli("conform", "--partial", *fake("partial"))
    assert (status, "in 1 operation; the other 33" in out[-1]) == (0, True)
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
    assert last == reply
