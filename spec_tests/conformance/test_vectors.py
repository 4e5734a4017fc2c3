"""The vectors keep the reference still, and the plain-loop twins show that they are right."""

import json
import re

import pytest

import refimpl
from refimpl import testing
from refimpl.conformance import SPEC, wire
from refimpl.conformance.cases import GOLDEN
from refimpl.conformance.operations import OPERATIONS
from refimpl.conformance.scenes import Scene
from spec_tests.plain import port
from spec_tests.support import ROOT
from tools import make_golden

CASES = [case for op in OPERATIONS for case in testing.golden_cases(op)]
CLAUSE = r"\b(?:GREY|SHRINK|EDGE|FORCE|TORQUE|MTP|MST|NEAR|KMEANS|LLC|SPM|SVM|HIK|SEARCH|DOGRSA|SIFT|JOINT|BOW|FUZZY|VLAD|PROP|TOL)-\d+"  # noqa: E501


@pytest.mark.parametrize("case", CASES, ids=str)
def test_the_reference_gives_the_golden_results(case):
    testing.assert_case(case, getattr(refimpl, case.op))


@pytest.mark.parametrize("op", OPERATIONS)
def test_the_plain_twin_agrees_with_the_vectors_and_the_reference(op):
    """TOL-1, TOL-2, TOL-6, TOL-7, TOL-8, TOL-9, TOL-10, TOL-11, TOL-12: no false alarm."""
    testing.assert_conforms(op, port.exact()[op])


@pytest.mark.parametrize("op", OPERATIONS)
def test_a_single_precision_port_passes_its_profile(op):
    """TOL-3, TOL-4, TOL-5."""
    testing.assert_conforms(op, port.single()[op], profile="float")


def test_the_tool_would_write_the_same_cases():
    def inputs(case):
        return case.id, case.clauses, case.catches, wire.dumps(case.args)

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


def test_every_clause_has_a_source_and_a_check_and_every_citation_a_clause():
    spec = texts("docs/spec/*.md")
    defined = re.findall(r"^\*\*([A-Z]+-\d+)\*\*", spec, re.MULTILINE)
    assert len(defined) == len(set(defined))
    assert re.findall(rf"\*\*({CLAUSE})\*\* \((?:ours|Xu et al\.|DoGRSA)", spec) == defined
    checked = set(re.findall(CLAUSE, texts("golden/*.json", "spec_tests/**/test_*.py")))
    assert set(defined) - checked == set()
    cited = texts("docs/**/*.md", "refimpl/**/*.py", "tools/**/*.py", "tools/port/*.mjs")
    assert (checked | set(re.findall(CLAUSE, cited))) - set(defined) == set()


@pytest.mark.parametrize("op", OPERATIONS)
def test_the_specification_lists_each_operations_arguments_and_results(op):
    [row] = re.findall(
        rf"^\| `{op}` \|(.*)\|(.*)\|", texts("docs/spec/operations.md"), re.MULTILINE
    )
    arguments, results = (re.findall(r"`(\w+)`", cell) for cell in row)
    assert sorted(arguments) == sorted(OPERATIONS[op].arguments(Scene(min)))
    assert results == OPERATIONS[op].results.split()
