"""The vectors keep the reference still, and the plain-loop twins show that they are right."""

import json
import re

import numpy as np
import pytest

import refimpl
from refimpl import testing
from refimpl.conformance import SPEC, wire
from refimpl.conformance.cases import GOLDEN
from refimpl.conformance.operations import OPERATIONS
from spec_tests.conformance.wrong_ports import WRONG
from spec_tests.plain import port
from spec_tests.plain.bugs import EDITS
from spec_tests.support import ROOT
from tools import make_golden

CASES = [case for op in OPERATIONS for case in testing.golden_cases(op)]
CLAUSE = r"\b(?:GREY|SHRINK|EDGE|FORCE|TORQUE|MTP|MST|NEAR|KMEANS|LLC|SPM|SVM|HIK|SEARCH|DOGRSA|SIFT|JOINT|BOW|FUZZY|VLAD|PROP|TOL|POLAR|TRIM|MODEL|COARSE)-\d+"  # noqa: E501

NOTHING_TO_BREAK = {
    *("KMEANS-4", "SVM-4", "SEARCH-3"),  # What the reference does, where a port is free.
    *("SIFT-7", "JOINT-8"),  # What follows from other clauses.
}


@pytest.mark.parametrize("case", CASES, ids=str)
def test_the_reference_gives_the_golden_results(case):
    testing.assert_case(case, getattr(refimpl, case.op))


@pytest.mark.parametrize("op", OPERATIONS)
def test_the_plain_twin_agrees_with_the_vectors_and_the_reference(op):
    testing.assert_conforms(op, port.exact()[op], real_sizes=False)


@pytest.mark.parametrize("op", OPERATIONS)
def test_a_single_precision_port_passes_its_profile(op):
    testing.assert_conforms(op, port.single()[op], profile="float", real_sizes=False)


def matches(case, actual, profile):
    """All that a port's own test framework needs, as docs/spec/operations.md gives it."""
    expected, bounds = case.expected, case.compare[profile]
    if any(actual[name].shape != expected[name].shape for name in expected):
        return False
    if not case.compare["ordered"]:
        expected, actual = map(sorted_rows, (expected, actual))
    near = (abs(1.0 * actual[name] - expected[name]) <= bounds[name] for name in expected)
    return not case.compare["unique"] or all(each.all() for each in near)


def sorted_rows(results):
    order = np.lexsort([values for name, values in results.items() if name != "torque"])
    return {name: values[order] for name, values in results.items()}


@pytest.mark.parametrize("op", OPERATIONS)
def test_a_vectors_own_bounds_pass_sound_ports_and_fail_results_a_tenth_off(op):
    twin, cases = port.exact()[op], testing.golden_cases(op)
    for profile, function in ("exact", twin), ("float", port.narrowed(twin)):
        results = [OPERATIONS[op].call(function, case.args) for case in cases]
        pairs = list(zip(cases, results, strict=True))
        assert [case for case, got in pairs if not matches(case, got, profile)] == []
        off = [(case, {name: 1.1 * each for name, each in got.items()}) for case, got in pairs]
        assert not all(matches(case, got, profile) for case, got in off)


def test_the_tool_would_write_the_same_cases():
    def inputs(case):
        return case.id, case.clauses, case.catches, wire.dumps([case.args, case.compare])

    assert sorted(map(inputs, make_golden.all_cases())) == sorted(map(inputs, CASES))
    assert len({case.id for case in CASES}) == len(CASES)


def test_the_packages_copy_of_the_vectors_is_the_public_one():
    public, inside = (
        {path.name: path.read_bytes() for path in folder.iterdir()}
        for folder in (ROOT / "golden", GOLDEN)
    )
    assert public == inside
    assert sum(map(len, public.values())) < 5e6
    assert {json.loads(text)["spec"] for text in public.values()} == {SPEC}


def texts(*patterns):
    return "\n".join(path.read_text() for each in patterns for path in ROOT.glob(each))


def defined_clauses():
    return re.findall(r"^\*\*([A-Z]+-\d+)\*\*", texts("docs/spec/*.md"), re.MULTILINE)


def test_every_clause_has_a_source_and_every_citation_a_clause():
    defined = defined_clauses()
    assert len(defined) == len(set(defined))
    sourced = rf"\*\*({CLAUSE})\*\* \((?:ours|Xu et al\.|DoGRSA)"
    assert re.findall(sourced, texts("docs/spec/*.md")) == defined
    python = (f"{folder}/**/*.py" for folder in ("refimpl", "tools", "spec_tests"))
    cited = texts("docs/**/*.md", "golden/*.json", "tools/port/*.mjs", *python)
    assert set(re.findall(CLAUSE, cited)) - set(defined) == set()


def test_every_clause_that_a_port_can_break_has_a_bug_that_is_caught():
    """`tools.planted_bugs` shows that each bug is caught, and `test_properties` each property's."""
    broken = {bug[1] for bug in EDITS + WRONG} | {p.clause for p in testing.PROPERTIES.values()}
    assert set(defined_clauses()) - broken == NOTHING_TO_BREAK


@pytest.mark.parametrize("op", OPERATIONS)
def test_the_specification_lists_each_operations_arguments_and_results(op):
    [row] = re.findall(
        rf"^\| `{op}` \|(.*)\|(.*)\|", texts("docs/spec/operations.md"), re.MULTILINE
    )
    arguments, results = (re.findall(r"`(\w+)`", cell) for cell in row)
    assert sorted(arguments) == sorted(OPERATIONS[op].argument_names)
    assert results == OPERATIONS[op].results.split()


def test_naive_torque_gives_the_golden_results_too():
    for case in testing.golden_cases("torque_map"):
        testing.assert_case(case, refimpl.naive_torque_map)
