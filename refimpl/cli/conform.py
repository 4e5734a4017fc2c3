"""The commands that check a port, and that stand in for one."""

import json
import sys
import tempfile
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..conformance import Profile, failures, port, reports, steps, whole, wire
from ..conformance.cases import Case
from ..conformance.operations import OPERATIONS
from ..conformance.photographs import LONGEST, photograph_checks
from ..conformance.program import Program
from ..conformance.runner import Check, Outcome, check_of, run_checks
from ..conformance.suite import EXAMPLES, GROUPS, default_checks
from ..files.folders import find_images
from ..files.images import UnreadableImage, read_picture
from ..files.writing import replacing
from ..image import Array
from ..pipelines.index import Index
from .output import say


class Plan(NamedTuple):
    """The checks of a run, and the operations that the port must have."""

    checks: Iterable[Check]
    required: list[str]


def serve(arguments: Namespace) -> None:
    port.serve(port.REFERENCE, sys.stdin.buffer, sys.stdout)


def conform(arguments: Namespace) -> int:
    if arguments.picture:
        from . import pictures

        pictures.check(arguments.picture)
    # Until the run ends, its reports say that it failed: no earlier pass is left in their place.
    _write_reports(arguments, [], [], False, "the run did not start, or did not finish")
    known = _known_failures(arguments.known_failures) if arguments.known_failures else []
    with ExitStack() as stack:
        checks, required = _plan(arguments, known, stack)
        try:
            program = stack.enter_context(Program(arguments.command, arguments.timeout))
        except port.Fault as fault:
            outcomes: list[Outcome] = []
            conforms, conclusion = False, f"does not conform: {fault}"
        else:
            if arguments.partial:
                required = [op for op in required if op in program.operations]
                checks = (check for check in checks if check.op in program.operations)
            # A replayed failure is saved already, and its file is an input.
            save = None if arguments.replay else partial(failures.save, Path(arguments.failures))
            profile: Profile = arguments.profile or "exact"
            outcomes = list(run_checks(program, checks, profile, known=known, save=save))
            conforms, conclusion = reports.verdict(outcomes, required)
            conclusion += f" ({len(outcomes)} checks, {profile} profile)"

    _write_reports(arguments, outcomes, required, conforms, conclusion)
    if arguments.json == "-":
        print(reports.as_json(outcomes, conforms, conclusion))
    elif arguments.junit == "-":
        print(reports.as_junit(outcomes, required, conforms, conclusion))
    else:
        print(reports.table(outcomes, conclusion))
    if arguments.picture:
        _draw_first_failure(outcomes, arguments.picture)
    return 0 if conforms else 1


def _plan(arguments: Namespace, known: list[str], stack: ExitStack) -> Plan:
    named = [op for text in arguments.only or () for op in text.split(",")]
    if unknown := set(named) - GROUPS.keys():
        raise ValueError(f"no operation {min(unknown)!r}: choose from {', '.join(GROUPS)}")
    ops = [op for op in GROUPS if op in named or not named]
    required = [op for op in ops if named or GROUPS[op] != "optional"]
    if arguments.replay:
        check = _replayed(arguments, stack)
        return Plan([check], [check.op])
    if arguments.model:
        return _for_model(arguments)
    if arguments.inputs:
        paths = find_images(arguments.inputs).images
        checks = _for_pictures(paths, [op for op in ops if op in OPERATIONS], arguments.seed)
        return Plan(checks, required)
    return Plan(_default_checks(arguments, ops, known, stack), required)


def _default_checks(
    arguments: Namespace, ops: list[str], known: list[str], stack: ExitStack
) -> list[Check]:
    count = EXAMPLES if arguments.examples is None else arguments.examples
    scratch, seed = Path(stack.enter_context(tempfile.TemporaryDirectory())), arguments.seed
    checks = list(default_checks(ops, scratch, examples=count, seed=seed, large=arguments.large))
    try:
        if count:
            from ..testing.checks import no_hypothesis_folder, searches

            stack.enter_context(no_hypothesis_folder())
            found = (each for op in ops if op in OPERATIONS for each in searches(op))
            checks += [each.check(count, seed) for each in found]
    except ModuleNotFoundError:
        if arguments.examples:
            raise
        say("leaving out properties and generated cases: they need the extra 'testing'")
    for entry in known:
        if entry not in {check.id for check in checks} and entry.partition("/")[0] in ops:
            say(f"{arguments.known_failures}: this run has no check {entry}")
    return checks


def _for_model(arguments: Namespace) -> Plan:
    stored = steps.load(arguments.model)
    shown: Iterable[tuple[str, Array]]
    if arguments.inputs:
        shown = _read(find_images(arguments.inputs).images)
    else:
        shown = whole.pictures(steps.encoder_of(stored).method.longest, arguments.seed).items()
    checks = (whole.model_check(arguments.model, name, picture) for name, picture in shown)
    return Plan(checks, ["search" if isinstance(stored, Index) else "predict"])


def _for_pictures(paths: list[str], ops: list[str], seed: int) -> Iterator[Check]:
    for path, picture in _read(paths):
        if max(picture.shape[:2]) > LONGEST:
            say(
                f"{path}: grey, shrink and dogrsa get the whole picture; the other operations get "
                f"it shrunk to {LONGEST} pixels, as the methods do"
            )
        yield from photograph_checks(path, picture, ops, seed)


def _read(paths: list[str]) -> Iterator[tuple[str, Array]]:
    for path in paths:
        try:
            yield path, read_picture(path)[0]
        except UnreadableImage as error:
            say(error)


def _replayed(arguments: Namespace, stack: ExitStack) -> Check:
    """The check in a saved failure, which also gives the profile unless an option does."""
    try:
        saved = wire.loads(_text(arguments.replay))
        id, op, args = saved["id"], saved["op"], saved["args"]
        arguments.profile = arguments.profile or saved["profile"]
        if op in steps.WHOLE:
            return whole.whole_check(id, op, args)
        if not saved["property"]:
            # A failure saved under an earlier specification lacks the arguments added since.
            return check_of(
                Case.of(id, op, OPERATIONS[op].complete(**args)), saved.get("earlier", ())
            )
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{arguments.replay} is not a failure saved by conform: {error}") from None
    from ..testing.checks import no_hypothesis_folder, searches

    stack.enter_context(no_hypothesis_folder())
    for search in searches(op):
        if search.id == id:
            return search.replay(args)
    raise ValueError(f"{arguments.replay} is of {id}, which this version does not have")


def _write_reports(
    arguments: Namespace, outcomes: list[Outcome], required: list[str], conforms: bool, verdict: str
) -> None:
    for path, text in (
        (arguments.json, reports.as_json(outcomes, conforms, verdict)),
        (arguments.junit, reports.as_junit(outcomes, required, conforms, verdict)),
    ):
        if path and path != "-":
            with replacing(path) as file:
                file.write(text.encode() + b"\n")


def _draw_first_failure(outcomes: list[Outcome], path: str) -> None:
    from . import pictures
    from .differences import differences

    for outcome in sorted(outcomes, key=lambda each: list(GROUPS).index(each.op)):
        if outcome.status == "failed" and outcome.mismatch and outcome.mismatch.expected:
            pictures.save(differences(outcome.id, outcome.mismatch), path)
            return
    say(f"{path} was not written: no failure has results to draw")


def _known_failures(path: str) -> list[str]:
    """One ID a line; ``#`` starts a comment."""
    lines = (line.partition("#")[0].strip() for line in _text(path).splitlines())
    entries = [line for line in lines if line]
    for entry in entries:
        if entry.partition("/")[0] not in GROUPS or "/" not in entry:
            raise ValueError(f"{path}: {entry!r} is not a check's ID, such as forces/generated")
    return entries


def _text(path: str) -> str:
    data = Path(path).read_bytes()
    return data.decode(json.detect_encoding(data), "replace")
