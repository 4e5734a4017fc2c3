"""Show that the suite catches porters' bugs, and only bugs: ``python -m tools.planted_bugs``.

Edits to the plain-loop port must fail the golden vectors of the stage that holds them, and no stage
before that one. Bugs of size, state, precision and glue must fail the default run.
With ``--seeds N``, sound ports then go through N runs, which they must pass.
"""

import argparse
import tempfile
from pathlib import Path

from refimpl.conformance.cases import golden_cases
from refimpl.conformance.operations import OPERATIONS
from refimpl.conformance.port import REFERENCE, Functions
from refimpl.conformance.runner import check_of, run_checks
from refimpl.conformance.suite import EXAMPLES, default_checks
from refimpl.testing.checks import no_hypothesis_folder, searches
from spec_tests.conformance import sound_ports
from spec_tests.conformance.wrong_ports import WRONG
from spec_tests.plain import port
from spec_tests.plain.bugs import EDITS, planted


def failures(functions, checks, profile="exact"):
    outcomes = run_checks(Functions(functions), checks, profile)
    return (outcome for outcome in outcomes if outcome.status != "passed")


def first_failures(scratch):
    """For each bug: its operation, its clause, its name, and the first check that fails, if any."""
    vectors = [check_of(case) for op in OPERATIONS for case in golden_cases(op)]
    for op, clause, name, *edit in EDITS:
        with planted(*edit):
            yield op, clause, name, next(failures(port.exact(), vectors), None)
    for op, clause, name, profile, function in WRONG:
        checks = default_checks([op], scratch)
        if clause.startswith(("COARSE", "VLAD")):  # No other sample has these parts.
            checks = (check for check in checks if "vlad" in check.id)
        yield op, clause, name, next(failures({op: function}, checks, profile), None)


def false_alarms(seed, scratch):
    """The plain ports are slow, and take only generated cases. A faster one takes all the rest."""
    found = [search.check(EXAMPLES, seed) for op in OPERATIONS for search in searches(op)]
    generated = [check for check in found if not check.property]
    yield from failures(port.exact(), generated)
    yield from failures(port.single(), generated, "float")
    properties = [check for check in found if check.property]
    yield from failures(REFERENCE.functions, properties)
    rest = [*default_checks(list(OPERATIONS), scratch, seed=seed), *properties]
    yield from failures(sound_ports.single(), rest, "float")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=0)
    seeds, caught, alarms = range(parser.parse_args().seeds), [], []
    with tempfile.TemporaryDirectory() as scratch, no_hypothesis_folder():
        for op, clause, name, first in first_failures(Path(scratch)):
            caught.append(first is not None and first.op == op and first.status == "failed")
            verdict = "caught" if caught[-1] else "MISSED"
            print(f"{verdict:8}{op:23}{clause:10}{name:42}{first and first.id}")
        print(f"{sum(caught)} of {len(caught)} bugs caught at the right stage", flush=True)
        for seed in seeds:
            alarms += false_alarms(seed, Path(scratch))
            print(f"after seed {seed}: {len(alarms)} false alarms", flush=True)
    for alarm in alarms:
        print(alarm.id, alarm.detail)
    return 0 if all(caught) and not alarms else 1


if __name__ == "__main__":
    raise SystemExit(main())
