"""Every check can fail: ports that do too little fail every operation, in each profile."""

from dataclasses import replace

import numpy as np
import pytest

from refimpl import Patches
from refimpl.conformance.operations import OPERATIONS
from refimpl.conformance.port import Functions
from refimpl.conformance.runner import run_checks
from refimpl.conformance.scenes import Seeded
from refimpl.conformance.suite import default_checks

PROFILES = "exact", "float"


class Lazy(Functions):
    """Answers with `work(reference, arguments)`, where both take and give values by name."""

    def __init__(self, op, work):
        super().__init__({op: OPERATIONS[op].reference})
        self.work = work

    def __call__(self, op, args):
        return self.work(lambda given: Functions.__call__(self, op, given), args)


def fails(op, profile, work):
    outcomes = run_checks(Lazy(op, work), default_checks([op], None), profile)
    return any(outcome.status == "failed" for outcome in outcomes)


def changing_results(change):
    return lambda reference, args: {name: change(each) for name, each in reference(args).items()}


def ignoring(name, usual):
    """A number keeps one usual value, and an array loses what it held."""

    def work(reference, args):
        value = args[name]
        if isinstance(value, Patches):
            blind = replace(value, row=0 * value.row, col=0 * value.col)
        else:
            blind = np.ones_like(value) if isinstance(value, np.ndarray) else usual
        try:
            with np.errstate(all="ignore"):
                return reference(args | {name: blind})
        except (ValueError, IndexError):  # A crash would be caught too easily.
            return reference(args)

    return work


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("op", OPERATIONS)
def test_empty_and_constant_results_fail(op, profile):
    for change in (lambda each: each[:0]), np.zeros_like, np.ones_like:
        assert fails(op, profile, changing_results(change))


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("op", OPERATIONS)
def test_ignoring_any_argument_fails(op, profile):
    usual = OPERATIONS[op].recipe.small_case(Seeded("usual"))
    passing = [name for name in usual if not fails(op, profile, ignoring(name, usual[name]))]
    assert passing == []
