"""Show that the suite catches porters' bugs, and only bugs: ``python -m tools.planted_bugs``.

Each bug is a small edit to the source of the plain-loop port in ``spec_tests/plain``, made in memory.
The golden vectors alone must fail the stage that holds it, and no stage before that one.
With ``--seeds N``, the two sound ports then go through N whole runs, which they must pass.
"""

import argparse
import inspect
import textwrap
from contextlib import contextmanager
from unittest import mock

import numpy as np

import refimpl
from refimpl.conformance.cases import golden_cases, large_cases
from refimpl.conformance.operations import OPERATIONS
from refimpl.conformance.port import Functions
from refimpl.conformance.runner import check_of, run_checks
from refimpl.testing.checks import no_hypothesis_folder, searches
from spec_tests.plain import coding, dogrsa, image, joint, port, sift, torque

# The operation that must fail first, the bug, the function that holds it, and the edit.
# fmt: off
BUGS = [
    ("grey", "BGR order", image.grey, "red, green, blue, alpha", "blue, green, red, alpha"),
    ("grey", "luma truncated", image.grey, " + 500", ""),
    ("grey", "alpha over black", image.grey, "255 - ((255 - luma) * alpha", "(luma * alpha"),
    ("grey", "16 bits shifted", image.grey, "(v + 128) // 257", "v >> 8"),
    ("grey", "masks left dark", image.grey, "if mask or ", "if "),
    ("grey", "luma rounded from 0.499", image.grey, "+ 500", "+ 501"),
    ("shrink", "sides rounded down", image.shrink, "size) + Fraction(1, 2)", "size)"),
    ("shrink", "half to even", image.shrink, "math.floor(exact + Fraction(1, 2))", "round(exact)"),
    ("shrink", "part pixels as whole", image.shrink, "min(b, k + 1) - max(a, k)", "1"),
    ("gradient", "axes swapped", image.gradient, "return d_row, d_col", "return d_col, d_row"),
    ("gradient", "kernel flipped", image.gradient, "return d_row, d_col", "return -d_row, -d_col"),
    ("gradient", "border wrapped", image.gradient, "min(max(c, 0), cols - 1)", "c % cols"),
    ("gradient", "Prewitt for Sobel", image.gradient, "(0, 2)", "(0, 1)"),
    ("strong_edges", "> for ≥", image.strong_edges, "value >= m**2", "value > m**2"),
    ("strong_edges", "c not squared", image.strong_edges, "m**2", "m * 1000"),
    ("strong_edges", "threshold in floats", image.strong_edges, "1000**2 * value >= m**2 * largest", "value**0.5 >= c * largest**0.5"),
    ("strong_edges", "no floor", image.strong_edges, "largest >= 60**2", "True"),
    ("strong_edges", "tied crests kept whole", image.strong_edges, "o < squared", "o <= squared"),
    ("strong_edges", "thinned along the edge", image.strong_edges, "crest(*p, 1, 0)", "crest(*p, 0, 1)"),
    ("strong_edges", "one pair at 45°", image.strong_edges, "abs(d_row[p]) >= ", "abs(d_row[p]) > "),
    ("strong_edges", "the other pair at 45°", image.strong_edges, "abs(d_col[p]) >= ", "abs(d_col[p]) > "),
    ("strong_edges", "threshold rounded down", image.strong_edges, "1000**2 * value >= m**2 * largest", "value >= m**2 * largest // 1000**2"),
    ("forces", "sign of Eq. 2 to the letter", torque.forces, "return force", "return -force"),
    ("forces", "gradient not turned", torque.forces, "int(d_row[r, c]), int(d_col[r, c])", "-int(d_col[r, c]), int(d_row[r, c])"),
    ("forces", "truncated", torque.forces, "round(", "int("),
    ("forces", "halves ignored", torque.forces, "32 * weight", "64"),
    ("forces", "quotient in float32", torque.forces, "math.sqrt(down**2 + right**2 + soft**2)", "np.sqrt(np.float32(down**2 + right**2 + soft**2))"),
    ("torque_sums", "window off by one", torque.inside, "abs(u) <= height", "abs(u) < height"),
    ("torque_sums", "height and width swapped", torque.inside, "u, v =", "v, u ="),
    ("torque_sums", "diagonals swapped", torque.inside, "d_row + d_col, d_row - d_col", "d_row - d_col, d_row + d_col"),
    ("torque_sums", "cross product flipped", torque.patch_sum, "d_row * f_col - d_col * f_row", "d_col * f_row - d_row * f_col"),
    ("torque_sums", "dot for cross", torque.patch_sum, "d_row * f_col - d_col * f_row", "d_row * f_row + d_col * f_col"),
    ("normalise", "the missing ½", torque.normalise, "2 * 64", "64"),
    ("normalise", "diagonal area as h·w", torque.normalise, "width, diagonal))", "width, False))"),
    ("default_scales", "the longer side", torque.default_scales, "min(rows", "max(rows"),
    ("default_scales", "half to even", torque.default_scales, "math.floor(min(rows, cols) * 2 ** (i / 3) / 50 + 0.5)", "round(min(rows, cols) * 2 ** (i / 3) / 50)"),
    ("windows", "no √2 when diagonal", torque.windows, "2 if diagonal else 0", "0"),
    ("windows", "repeats kept", torque.windows, "set(sides)", "sides"),
    ("windows", "even lengths go down", torque.odd, "math.floor(length / 2) + 1", "math.ceil(length / 2) - 1"),
    ("extrema", "strict extrema", torque.extrema, ">= sign * volume[q]", "> sign * volume[q]"),
    ("extrema", "no comparison over scale", torque.extrema, ", (-1, 0, 0), (1, 0, 0)]", "]"),
    ("extrema", "four neighbours", torque.extrema, "in COMPASS]", "in COMPASS[::2]]"),
    ("extrema", "maxima only", torque.extrema, "abs(volume[p])", "volume[p]"),
    ("extrema", "> for ≥ the threshold", torque.extrema, ">= threshold", "> threshold"),
    ("extrema", "every tie kept", torque.extrema, "places[distance == distance.min()]", "places"),
    ("extrema", "one of a plateau's centres", torque.extrema, "distance == distance.min()", "[distance.argmin()]"),
    ("lottery", "sign in the ticket", torque.lottery, "abs(total)", "total"),
    ("lottery", "product in 32 bits", torque.lottery, "* pixels) % 65521", "* pixels) % 2**32 % 65521"),
    ("lottery", "a mistyped constant", torque.lottery, "12011", "12012"),
    ("samples", "halves rounded up", torque.away_from_zero, "math.copysign(math.floor(abs(value) + Fraction(1, 2)), value)", "math.floor(value + Fraction(1, 2))"),
    ("samples", "directions clockwise", torque.samples, "offset(*d, k)", "offset(-d[0], d[1], k)"),
    ("samples", "samples from k = 0", torque.samples, "range(1, 16)", "range(15)"),
    ("samples", "scale varies fastest", torque.samples, "for window in sides for d in COMPASS", "for d in COMPASS for window in sides"),
    ("aligned", "the wrong shift direction", torque.aligned, "(d + s)", "(d - s)"),
    ("aligned", "rows taken to run up", torque.aligned, "atan2(-down", "atan2(down"),
    ("aligned", "heading rounded down", torque.aligned, "round(math", "math.floor(math"),
    ("aligned", "no tie rule", torque.aligned, "max(shifts)", "shifts[0]"),
    ("nearest", "greatest product", coding.nearest, "squared_distance(point, centres[j])", "-point @ centres[j]"),
    ("nearest", "expanded square in float32", coding.nearest, "squared_distance(point, centres[j])", "(c := np.float32(centres[j])) @ c - 2 * np.float32(point) @ c"),
    ("update_centres", "sums for means", coding.update_centres, " / len(members)", ""),
    ("update_centres", "empty words left at zero", coding.update_centres, "set(range(k))", "set()"),
    ("update_centres", "one point for all empty words", coding.update_centres, "served = [min(", "_ = [min("),
    ("llc_weights", "no trace", coding.llc_weights, " * np.trace(local)", ""),
    ("llc_weights", "not summing to one", coding.llc_weights, "solved.sum()", "abs(solved).sum()"),
    ("llc_weights", "centres not moved to the point", coding.llc_weights, " - point", ""),
    ("llc_weights", "a small trace taken for 0", coding.llc_weights, "local.any()", "np.trace(local) > 1e-3"),
    ("spm", "sum for max pooling", coding.spm, "_pool(max", "_pool(sum"),
    ("spm", "max of |weight|", coding.spm, "words, weights, row, col, shape, size, g)", "words, abs(weights), row, col, shape, size, g)"),
    ("spm", "summing to one", coding.spm, "math.hypot(*vector)", "sum(vector)"),
    ("spm", "cells by column first", coding._pool, "down, right, words", "right, down, words"),
    ("spm", "cells by a pixel's corner", coding._pool, "(2 * row[i] + 1)", "2 * row[i]"),
    ("pegasos", "no decay", coding.pegasos, "(1 - 1 / t) * w", "w"),
    ("pegasos", "a margin of 0", coding.pegasos, "(w @ x) < 1", "(w @ x) <= 0"),
    ("pegasos", "the last w", coding.pegasos, "history[len(order) // 2 :]", "history[-1:]"),
    ("pegasos", "bias not scaled", coding.pegasos, "bias * mean[-1]", "mean[-1]"),
    ("svm_scores", "no bias", coding.svm_scores, ", w[-1])", ")"),
    ("signature", "the radius's sign", dogrsa.signature, "if right <= 0:", "if (right := -right) <= 0:"),
    ("signature", "half edges left out", dogrsa.edge_pixels, "if halves[row, col]", "if halves[row, col] > 1"),
    ("signature", "run over rise", dogrsa.signature, "by_slope, down, right", "by_slope, right, down"),
    ("signature", "radius rounded down", dogrsa.signature, " + 1) // 2", ") // 2"),
    ("signature", "one-sided bins", dogrsa.count, "limit < value", "limit <= value"),
    ("signature", "verticals in one bin", dogrsa.count_angle, "counts[0]", "counts[-1]"),
    ("signature", "centroid's ties up", dogrsa.edge_pixels, "round(Fraction(", "math.floor(HALF + Fraction("),
    ("intersection_distance", "Eq. 9 over the query's total", coding.intersection_distance, "sum(histogram[::-1])", "sum(query)"),
    ("intersection_distance", "empty histograms match", coding.intersection_distance, "else 1", "else 0"),
    ("edges", "thin not passed on", image.edges, "d_col, c, thin)", "d_col, c)"),
    ("mtp", "no diagonal patches", torque.detect, "(False, True)", "(False,)"),
    ("mtp", "scales past the shorter side", torque.detect, "<= min(rows", "<= max(rows"),
    ("mst", "samples outside the image zeroed", torque.describe, "= normalise(", "= (row + down >= 0) * normalise("),
    ("lloyd", "the second nearest", coding.lloyd, "centres)[:, 0]", "centres, 2)[:, -1]"),
    ("llc", "four neighbours", coding.llc, "neighbours=5", "neighbours=4"),
    ("dogrsa", "the c of torque", dogrsa.dogrsa, "c=0.1", "c=0.15"),
    ("dense_sift", "no clipping", sift.descriptor, "0.2", "1"),
    ("memberships", "distance not squared", coding.memberships, "(1 / (", "(0.5 / ("),
    ("fuzzy_cmeans", "weights without the power", coding.fuzzy_cmeans, " ** fuzziness", ""),
    ("pyramid_histogram", "the coarsest level halved", coding.pyramid_histogram, "len(grids) - 1", "len(grids)"),
    ("vlad", "no square root", coding.vlad, " ** 0.5", ""),
    ("dogrsa_joint", "all of the mean removed", joint.dogrsa_joint, "0.9", "1.0"),
]
# fmt: on


def float32_tables(force, height, width, diagonal=False):
    if diagonal:
        return refimpl.torque_sums(force, height, width, diagonal=True)
    row, col = np.indices(force.shape[1:])
    planes = np.array([row * force[1] - col * force[0], *force], np.float32)
    padding = [(0, 0), (height // 2 + 1, height // 2), (width // 2 + 1, width // 2)]
    tables = np.pad(planes, padding).cumsum(axis=1).cumsum(axis=2)
    tables = tables[:, height:] - tables[:, :-height]
    moment, f_row, f_col = tables[..., width:] - tables[..., :-width]
    return moment - row * f_col + col * f_row


def overflow(*given, **named):
    return refimpl.torque_sums(*given, **named).astype(np.int32)


def tile_seam(levels):
    tiles = np.split(levels, range(1024, levels.shape[1], 1024), axis=1)
    return tuple(np.concatenate([refimpl.gradient(tile) for tile in tiles], axis=2))


# These pass every vector, and only `--large` can catch them.
LARGE_BUGS = [("torque_sums", float32_tables), ("torque_sums", overflow), ("gradient", tile_seam)]


@contextmanager
def planted(function, old, new):
    source, namespace = textwrap.dedent(inspect.getsource(function)), {}
    if old not in source:
        raise LookupError(f"{function.__name__} no longer holds {old!r}")
    exec(source.replace(old, new), function.__globals__, namespace)
    with mock.patch.dict(function.__globals__, namespace):
        torque.area.cache_clear()
        yield
    torque.area.cache_clear()


def failures(functions, checks, profile="exact"):
    outcomes = run_checks(Functions(functions), checks, profile)
    return (outcome for outcome in outcomes if outcome.status != "passed")


def rows():
    """For each bug: the stage that holds it, its name, and the first case that fails, if any."""
    vectors = [check_of(case) for op in OPERATIONS for case in golden_cases(op)]
    for op, name, *edit in BUGS:
        with planted(*edit):
            yield op, name, next(failures(port.exact(), vectors), None)
    for op, function in LARGE_BUGS:
        if early := next(failures({op: function}, (c for c in vectors if c.op == op)), None):
            raise AssertionError(f"{function.__name__} is not a bug of size alone: {early}")
        large = map(check_of, large_cases(op))
        yield op, function.__name__.replace("_", " "), next(failures({op: function}, large), None)


def false_alarms(seed):
    checks = [search.check(30, seed) for op in OPERATIONS for search in searches(op)]
    return [*failures(port.exact(), checks), *failures(port.single(), checks, "float")]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=0)
    seeds, caught, alarms = range(parser.parse_args().seeds), [], []
    for op, name, first in rows():
        caught.append(first is not None and first.op == op)
        print(f"{'caught' if caught[-1] else 'MISSED':8}{op:23}{name:34}{first and first.id}")
    print(f"{sum(caught)} of {len(caught)} bugs caught at the right stage", flush=True)
    with no_hypothesis_folder():
        for seed in seeds:
            alarms += false_alarms(seed)
            print(f"after seed {seed}: {len(alarms)} false alarms", flush=True)
    for alarm in alarms:
        print(alarm.id, alarm.detail)
    return 0 if all(caught) and not alarms else 1


if __name__ == "__main__":
    raise SystemExit(main())
