"""Write the golden vectors: ``python tools/make_golden.py``.

The inputs are drawn here, and the results come from the reference. The tests fail if a result moves
past its tolerance, so run this only after a deliberate change to the specification or the cases.
"""

import math
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

import refimpl
from refimpl.conformance import SPEC, wire
from refimpl.conformance.cases import GOLDEN, Case, golden_cases
from refimpl.conformance.compare import Mismatch
from refimpl.conformance.operations import OPERATIONS
from refimpl.image.draw import disc, noise, polygon, rectangle

ROOT = Path(__file__).parents[1]
FOLDERS = ROOT / "golden", ROOT / "refimpl" / "conformance" / "golden"


def case(op, name, clauses, catches, *positional, unique=True, **named):
    """Edges are not thinned unless a case says so. `unique` is false if a tie allows other results."""
    operation = OPERATIONS[op]
    if "thin" in operation.argument_names:
        named.setdefault("thin", False)
    made = Case.of(f"{op}/{name}", op, operation.complete(*positional, **named), catches, clauses.replace(" ", ", "))
    compare = {"ordered": not operation.as_set, "unique": unique}
    for profile in "exact", "float":
        bounds = operation.bounds(made.args, made.expected, profile)
        compare[profile] = {name: rounded_up(np.max(bounds.get(name, 0), initial=0)) for name in made.expected}
    return replace(made, compare=compare)


def rounded_up(bound):
    """To a power of two, so that the files do not depend on a machine's last digits."""
    return 2.0 ** math.ceil(math.log2(bound) + 1e-6) if bound else 0


def u8(values):
    return np.array(values, np.uint8)


def painted(shape, ground, *layers):
    image = np.full(shape, ground, np.uint8)
    for mask, level in layers:
        image[mask] = level
    return image


def dyadic(shape, salt):
    """Multiples of 1/64 in −1..1, which single precision holds exactly."""
    return noise(shape, salt, 128) / 64 - 1


def patches(*rows):
    row, col, height, width, diagonal = np.array(rows, int).reshape(-1, 5).T
    return refimpl.Patches(row, col, height, width, diagonal > 0, np.zeros(len(row)))


def edges(image, c=0.15, thin=False):
    return refimpl.edges(image, c=c, thin=thin)


def force_of(image):
    return refimpl.forces(*edges(image))


SHAPE = (17, 23)
SCENE = painted(
    SHAPE, 110, (polygon(SHAPE, [(1, 2), (13, 5), (4, 13)]), 240), (disc(SHAPE, (12, 17), 4), 15), (rectangle(SHAPE, (0, 18), 4, 9), 190)
) + u8(noise(SHAPE, 1, 12))
GRAIN = u8(noise((7, 11), 2, 255))
BLOCK = painted((15, 19), 20, (rectangle((15, 19), (4, 6), 5, 8), 220))
SQUARE = painted((19, 22), 30, (rectangle((19, 22), (5, 8), 7, 7), 200))
BLANK = painted((6, 9), 140)
POINTS, CENTRES = dyadic((11, 4), 3), dyadic((7, 4), 4)


def image_cases():
    colour = u8(noise((5, 7, 4), 7, 255))
    yield case("grey", "rgb", "GREY-2", "BGR order, other weights, or truncation", colour[..., :3])
    halves = u8([[[0, 0, 250], [0, 4, 168], [1, 0, 50], [0, 1, 8], [255, 255, 255]]])
    yield case("grey", "half-level", "GREY-2", "rounding a half to even or down", halves)
    yield case("grey", "alpha", "GREY-3", "alpha dropped, or laid over black", colour)
    deep = np.array([[0, 128, 129, 255, 256], [385, 386, 32896, 65406, 65535]], np.uint16)
    yield case("grey", "16-bit", "GREY-1", "a shift by 8 in place of scaling", deep)
    floats = np.array([[0, 0.25, 0.5], [0.75, 1 / 256, 1]])
    yield case("grey", "float", "GREY-1", "truncation, or scaling by 256", floats)
    mask = noise((3, 5), 8, 1)
    yield case("grey", "mask", "GREY-1", "a mask of 0 and 1 left dark", u8(mask))
    yield case("grey", "one-channel", "GREY-1", "a third axis of 1 taken for colour", colour[..., :1])
    yield case("grey", "wide-integers", "GREY-1 GREY-4", "int32 scaled; a level of 2 dropped", np.array([[0, 2, 1]], np.int32))
    yield case("grey", "wide-levels", "GREY-1", "int32 scaled by its type's range", np.array([[0, 200, 77]], np.int32))
    yield case("grey", "boolean", "GREY-1", "true read as level 1", mask > 0)
    yield case("grey", "nearly-black", "GREY-4", "a colour picture taken for a mask", colour[..., :3] % 2)
    figure, ramp = painted((9, 11), 0, (np.s_[3:5, 4:7], 1)).astype(int), np.tile(np.arange(8), (3, 1))
    grain = noise(figure.shape, 27, 30)
    yield case("grey", "signed", "GREY-1", "negative samples clipped", (40000 * figure - 20000 + grain).astype(np.int16))
    yield case("grey", "faint-8-bit", "GREY-1", "an 8-bit picture stretched because it is held in 16", (257 * (90 + 30 * figure + grain // 9)).astype(np.uint16))
    yield case("grey", "flat", "GREY-1", "0 / 0 for samples on no scale", np.full((2, 3), 1e6))
    yield case("grey", "12-bit", "GREY-5", "12-bit data left dark", (3000 * figure + 500 + grain).astype(np.uint16))
    yield case("grey", "12-bit-noise", "GREY-5", "noise stretched into contours", (500 + grain).astype(np.uint16))
    yield case("grey", "labels", "GREY-6", "a mask of 0, 1 and 2 left dark", u8(figure + np.roll(figure, 1)))
    yield case("grey", "faint-drawing", "GREY-6", "a drawing in two close levels left faint", u8(100 + 7 * figure))
    yield case("grey", "faint-ramp", "GREY-6", "shading taken for a drawing", u8(100 + ramp))
    yield case("grey", "equally-bright", "GREY-7", "red lost on an equally bright green", u8([[0, 128, 0], [255, 0, 0]])[figure])
    yield case("grey", "white-on-clear", "GREY-7", "a white logo lost on white", u8([[9, 9, 9, 0], [255, 255, 255, 255]])[figure])
    hidden = np.array([[60000, 60000, 60000, 0], [900, 700, 500, 4095]], np.uint16)[figure]
    yield case("grey", "deep-alpha", "GREY-3", "12-bit alpha taken for 16; hidden colour setting the range", hidden)

    yield case("shrink", "fractions", "SHRINK-1 SHRINK-2", "nearest or bilinear sampling", SCENE, 10)
    yield case("shrink", "half-side", "SHRINK-1", "a side of 2.5 rounded down", GRAIN[:5, :8], 4)
    ties = u8([[10, 11, 12, 13, 200, 203], [10, 11, 12, 13, 200, 203]])
    yield case("shrink", "half-level", "SHRINK-2", "a mean of k + ½ rounded down or to even", ties, 3)
    yield case("shrink", "sliver", "SHRINK-1", "a side shrunk to nothing", SCENE.T[:, :1], 5)
    yield case("shrink", "small", "SHRINK-1", "a small image enlarged", GRAIN, 300)
    hairline = painted((72, 48), 255, (np.s_[30, 10:30], 0))
    yield case("shrink", "hairline", "SHRINK-3", "a thin line left to fade", np.pad(hairline, [(0, 72), (0, 24)], constant_values=255), 8)
    yield case("shrink", "nearly-black", "GREY-4", "dim means taken for a mask", painted((8, 12), 0, (np.s_[2, 3], 20)), 3)

    def framed(image, level, margins=((3, 9), (11, 2))):
        return np.pad(image, margins, constant_values=level)

    logo = painted((9, 13), 255, (disc((9, 13), (4, 5), 4), 20), (np.s_[4, :], 90))
    yield case("trim", "logo", "TRIM-1 TRIM-4 TRIM-6", "the frame kept; no margin", framed(logo, 255), 300)
    yield case("trim", "shrunk", "TRIM-6", "the margin added to `longest`", framed(logo.repeat(3, 0).repeat(3, 1), 255), 21)
    yield case("trim", "corner", "TRIM-1", "the ground's level taken from one corner", framed(logo[2:, 3:], 255, ((0, 9), (0, 12))), 300)
    grainy = u8(framed(logo // 2 + 60, 187) + noise((21, 26), 28, 14))
    yield case("trim", "grainy", "TRIM-2", "a grainy ground taken for part of the object", grainy, 300)
    yield case("trim", "letterbox", "TRIM-3 TRIM-5", "bars kept; a margin round a photograph", framed(GRAIN // 2 + 100, 0, ((4, 4), (0, 0))), 300)
    yield case("trim", "touching", "TRIM-3", "a silhouette that touches its frame left as it is", painted((11, 11), 0, (disc((11, 11), (5, 5), 5), 200)), 300)
    whiskered = framed(logo.repeat(4, 0).repeat(4, 1), 255, ((3, 3), (60, 3)))
    whiskered[20, 5:60] = 200
    yield case("trim", "twice", "TRIM-7", "a tip that fades in shrinking left in the frame", whiskered, 24)
    yield case("trim", "no-ground", "TRIM-3", "a photograph cut", GRAIN, 9)

    yield case("gradient", "grain", "EDGE-1", "swapped axes, a sign, or another border", GRAIN)
    yield case("gradient", "full-range", "EDGE-1", "8-bit overflow", painted((4, 5), 0, (np.s_[2:, 2:], 255)))
    yield case("gradient", "one-row", "EDGE-1", "reading outside a thin image", GRAIN[:1])
    yield case("gradient", "one-pixel", "EDGE-1", "zeros outside the image", GRAIN[:1, :1])

    def strong(name, clauses, catches, d_row, d_col, **named):
        gradient = np.array([d_row, d_col], np.int16)
        return case("strong_edges", name, clauses, catches, *gradient, **named)

    yield strong("scene", "EDGE-2 EDGE-3", "|d_row| + |d_col|, or c on G²", *refimpl.gradient(SCENE))
    yield strong(
        "on-threshold", "EDGE-3", "> for ≥, or a threshold in floats; products in 32 bits",
        [[480, 56, 55], [0, 40, 0]], [[640, 0, 10], [0, 39, -56]], c=0.07,
    )  # fmt: skip
    yield strong("just-under", "EDGE-3", "the threshold on G² rounded down", [[1000, 150, 150]], [[1, 0, 1]])
    yield strong("c-tie", "EDGE-3", "62.5 thousandths rounded to even", [[1000, 62, 63]], [[0, 0, 0]], c=0.0625)
    yield strong("at-floor", "EDGE-4", "a floor that excludes 60", [[36, 9, 0]], [[48, 0, 8]])
    yield strong("stands-out", "EDGE-4", "the median misplaced", [[0, 19, 20, 120, 19]], [[0] * 5], c=0.5)
    yield strong("half-quiet", "EDGE-4", "half of the pixels taken for more than half", [[0, 19, 20, 120]], [[0] * 4], c=0.5)
    yield strong("noisy", "EDGE-4", "contours found in noise", [[191, 90, 100]], [[0] * 3])
    yield strong("texture", "EDGE-4", "strong texture taken for noise", [[192, 90, 100]], [[0] * 3])
    yield strong("under-floor", "EDGE-4", "no floor", [[59, 9, 0]], [[10, 0, 8]])
    yield strong("c-zero", "EDGE-3", "flat pixels taken as edges", [[90, 0, 1]], [[0, 0, 0]], c=0.0)
    yield strong("thin", "EDGE-5", "the wrong neighbours", *refimpl.gradient(SCENE), thin=True)
    yield strong("thin-ties", "EDGE-5", "tied crests kept whole", *refimpl.gradient(BLOCK), thin=True)
    slant = [[0, 0, 0, 0, 90, 0], [90, 70, 0, 0, 70, 0], [0, 0, 0, 0, 0, 0]]
    yield strong("thin-diagonal", "EDGE-5", "only one pair tried at 45°", slant, slant, thin=True)
    ramp = [[0, 200, 200, 200, 0, 100, 160, 160, 240]]  # Strong enough to pass for texture.
    yield strong("thin-ramp", "EDGE-5", "a flat crest's middle kept", np.zeros((1, 9)), ramp, thin=True)

    yield case("edges", "scene", "EDGE-1 EDGE-3", "a fault in joining the stages", SCENE)
    yield case("edges", "thin", "EDGE-5", "c or thin not passed on", SCENE, c=0.3, thin=True)
    yield case("edges", "blank", "EDGE-4", "a frame of edges round a flat image", BLANK)


def rounding_boundary():
    """The gradients whose forces lie nearest to a half, where single precision can slip."""
    down, right = np.indices((1020, 1020)).reshape(2, -1) + 1
    exact = 64 * right / np.sqrt(down**2 + right**2)
    nearest = np.argsort(np.round(abs(exact % 1 - 0.5), 12), stable=True)[:60]
    signs = np.where(noise((2, 5, 12), 9, 1), 1, -1)
    return (np.array([down, right])[:, nearest].reshape(2, 5, 12) * signs).astype(np.int16)


def torque_cases():
    yield case("forces", "scene", "FORCE-1 FORCE-2", "a sign, the axes, or truncation", *edges(SCENE))
    yield case("forces", "halves", "FORCE-2", "half edges given whole forces", *edges(BLOCK, thin=True))
    whole = np.full((5, 12), 2, np.uint8)
    yield case("forces", "near-half", "FORCE-2", "a quotient in float32", *rounding_boundary(), whole)
    yield case("forces", "soft", "FORCE-3", "soft left out or not squared", *edges(SCENE), soft=192)
    yield case("forces", "blank", "FORCE-1", "0 / 0 off the edges", *edges(BLANK))

    force = force_of(SCENE)
    for name, clauses, catches, height, width, diagonal in (
        ("upright", "TORQUE-1 TORQUE-3 TORQUE-5", "swapped sides, a sign, a window off by one", 5, 9, False),
        ("line", "TORQUE-1", "a side of 1 widened", 1, 3, False),
        ("past-border", "TORQUE-3", "forces repeated or wrapped outside the image", 41, 7, False),
        ("diagonal", "TORQUE-2", "swapped diagonals, or arms in turned units", 11, 7, True),
        ("diagonal-odd", "TORQUE-2", "corners that fall between pixels", 7, 13, True),
        ("diagonal-huge", "TORQUE-2 TORQUE-5", "a turned table read out of bounds", 61, 35, True),
    ):
        yield case("torque_sums", name, clauses, catches, force, height, width, diagonal=diagonal)
    yield case("torque_sums", "blank", "TORQUE-3", "sums left uninitialised", force_of(BLANK), 3, 5)

    sums = noise((2, 3), 10, 20000) - 9000
    yield case("normalise", "upright", "TORQUE-4", "the missing ½, or the missing 64", sums, 5, 9)
    yield case("normalise", "diagonal", "TORQUE-4", "an area of h·w or h·w / 2", sums, 11, 7, True)
    yield case("normalise", "diagonal-odd", "TORQUE-4", "an area always rounded up", sums, 7, 13, True)

    yield case("torque_map", "scene", "TORQUE-6", "a fault in joining the stages", SCENE, 7, 11)
    yield case("torque_map", "diagonal", "TORQUE-6", "diagonal not passed on", SCENE, 13, 9, diagonal=True)
    yield case("torque_map", "bright", "FORCE-1", "a bright shape with negative torque", BLOCK, 7, 11)
    yield case("torque_map", "one-pixel", "TORQUE-6", "a window wider than the image", GRAIN[:1, :1], 3, 5)
    yield case("torque_map", "thin", "TORQUE-6", "c or thin not passed on", SCENE, 7, 11, c=0.3, thin=True)


def detector_cases():
    yield case("default_scales", "landscape", "MTP-1", "the longer side, or a 17th scale", 197, 300)
    yield case("default_scales", "halves", "MTP-1", "2.5 rounded to even", 300, 125)
    yield case("default_scales", "tiny", "MTP-1", "small scales dropped too early", 9, 31)
    scales = [2, 3, 4, 6, 7, 10, 12, 40, 161]
    yield case("windows", "square", "MTP-2", "even lengths rounded down; repeats kept", scales, 0, False)
    yield case("windows", "tall", "MTP-2", "height and width swapped; the area not kept", scales, 1, False)
    yield case("windows", "wide-diagonal", "MTP-2", "no √2 for a diagonal window", scales, -2, True)
    yield case("windows", "doubled", "MTP-2", "√2·√2 falling short of 2", [7, 3, 20, 7, 11], 2, True)

    def volume(*maps):
        return np.array(maps) / 8

    yield case("extrema", "grain", "MTP-3 MTP-4", "4 or 26 neighbours; borders skipped", dyadic((4, 6, 9), 11))
    yield case("extrema", "on-threshold", "MTP-4", "> for ≥", volume([[4, 0, 3, 0, -4, 0, -3]]), threshold=0.5)
    steps = volume([[7, 0, 5]], [[4, 0, 5]], [[6, 0, -6]], [[3, 0, -7]])
    yield case("extrema", "scales", "MTP-3", "all scales compared; a tie over scale dropped", steps)
    yield case("extrema", "all-sizes", "MTP-3", "all_sizes ignored, or reaching only two sizes", np.vstack([steps[:2], steps[1:]]), all_sizes=True)
    yield case("extrema", "opposite", "MTP-3", "extrema of |torque|", volume([[0, 4, -7, -7, 4, 4, 4, 0]]))
    flat = volume(
        [
            [5, 5, 5, 0, 0, 6, 6, 0, 4],
            [5, 5, 5, 0, 0, 6, 6, 0, 4],
            [5, 5, 5, 0, 0, 0, 0, 0, 4],
            [0, 0, 0, 0, -7, 0, 0, 0, 0],
            [4, 0, 0, -7, 0, -7, 0, 5, 5],
            [4, 0, -7, 0, 0, 0, -7, 0, 5],
        ]
    )
    yield case("extrema", "plateaus", "MTP-5", "every tie kept, or none; corners not joined", flat)
    yield case("extrema", "shelf", "MTP-5", "beaten pixels counted in a plateau", volume([[4, 4, 4, 4, 7, 0]]))
    yield case("extrema", "none", "MTP-4", "an empty result mishandled", dyadic((2, 3, 5), 12) / 4)

    sums, areas = (noise((40,), 13, 400000) - 200000) * 4099, noise((40,), 14, 90000) + 4
    yield case("lottery", "some", "MTP-7", "the strongest kept; a product in 32 bits", sums, areas, 13)
    tied = np.tile(sums[:4], 3) * np.repeat([1, -1, 1], 4), np.tile(areas[:4], 3)
    yield case("lottery", "ties", "MTP-7", "ties cut off; the sign in the ticket", *tied, 4)
    yield case("lottery", "one", "MTP-7", "the limit off by one", sums[:9], areas[:9], 1)
    yield case("lottery", "all", "MTP-7", "a limit above the count", sums[:3], areas[:3], 5)

    yield case("mtp", "scene", "MTP-6", "a shape left out; a patch reported twice", SCENE, scales=[3, 4, 7])
    yield case("mtp", "default", "MTP-1 MTP-6", "default scales not used", SCENE[:11, :14])
    yield case("mtp", "square", "MTP-5", "a plateau at the peak", SQUARE, scales=[9, 11], threshold=0.75)
    yield case("mtp", "shared", "MTP-6", "equal patches in different places merged", BLOCK[2:11, 4:16], scales=[2, 3])
    yield case("mtp", "three-rows", "MTP-6", "the thinnest image with patches refused", GRAIN[:3], scales=[1])
    yield case("mtp", "limit", "MTP-7", "a limit for each shape", SCENE, scales=[5, 8], limit=25)
    yield case("mtp", "too-large", "MTP-6", "a scale past the shorter side", SCENE[:9], scales=[9, 10])
    yield case("mtp", "blank", "MTP-6", "an empty result mishandled", BLANK)
    yield case("mtp", "sliver", "MTP-6", "patches in an image too thin for any", SCENE[:2])
    yield case("mtp", "thin", "MTP-6", "c or thin not passed on", SCENE, scales=[3, 4, 7], c=0.3, thin=True)
    yield case("mtp", "all-sizes", "MTP-3 MTP-6", "all_sizes not passed on", SCENE, scales=[3, 5, 7, 9, 12], threshold=0.2, all_sizes=True, thin=True)


def descriptor_cases():
    yield case("samples", "small", "MST-1 MST-2 MST-3", "the order; samples under a pixel apart", 3, 9)
    yield case("samples", "halves", "MST-2", "halves rounded up or to even", 19, 45)
    yield case("samples", "diagonal", "MST-2", "directions or offsets left turned", 33, 13, diagonal=True)
    yield case("samples", "line", "MST-1", "a side under 1", 1, 27, diagonal=True)

    marks = noise((9, 363), 26, 8) / 8 - 0.5
    around = patches(*[(7 + 4 * r, 10 + 5 * c, 7, 9, r == c) for r in (-1, 0, 1) for c in (-1, 0, 1)])
    yield case("aligned", "headings", "MST-4 MST-5", "the wrong shift direction", force_of(BLOCK), around, marks)
    force = np.zeros((2, 7, 31), np.int8)
    force[0, 5, 17], force[1, 1, 29], force[0, 6, 3] = 64, -32, 45
    slopes = patches((0, 5, 11, 25, 0), (0, 4, 11, 27, 0), (3, 23, 5, 13, 0))
    catches = "sectors not centred on the directions; edges weighted by force"
    yield case("aligned", "sectors", "MST-4", catches, force, slopes, marks[:3])
    tied = np.vstack([marks[:1], np.hstack([np.zeros(240), marks[1, 240:]])])
    central = patches((8, 11, 9, 9, 0), (1, 2, 1, 3, 1))
    yield case("aligned", "no-heading", "MST-6", "no shift, or the least", force_of(SQUARE), central, tied)
    each_first = np.eye(363)[:120:15]
    yield case("aligned", "every-shift", "MST-6", "a shift that is never tried", force_of(SQUARE), central[[0] * 8], each_first)

    some = patches((8, 9, 7, 11, 0), (0, 22, 5, 3, 0), (12, 16, 13, 9, 1), (3, 4, 21, 35, 1))
    yield case("mst", "upright", "MST-7", "samples outside the image zeroed", SCENE, some, align=False)
    yield case("mst", "aligned", "MST-5 MST-7", "align not passed on", SCENE, some[:3])
    alike = patches(*[(row, col, 5, 3, 0) for row, col in ((0, 0), (16, 22), (4, 9), (11, 15), (7, 3))])
    yield case("mst", "one-window", "MST-7", "a shared map too small for corner patches", SCENE, alike)
    yield case("mst", "none", "MST-7", "an empty result mishandled", BLANK, patches())
    yield case("mst", "thin", "MST-7", "c or thin not passed on", SCENE, some[:2], c=0.3, thin=True)
    twins = patches((8, 9, 7, 5, 0), (8, 9, 7, 5, 1), (8, 9, 5, 7, 1))
    yield case("mst", "twins", "MST-7", "windows cached by their sides alone", SCENE, twins, align=False, thin=True)


def coding_cases():
    yield case("nearest", "one", "NEAR-1", "the greatest product in place of the least distance", POINTS, CENTRES)
    yield case("nearest", "five", "NEAR-1", "neighbours out of order or repeated", POINTS, CENTRES, 5)
    twins = np.vstack([CENTRES[:3], CENTRES[:2]])
    yield case("nearest", "ties", "NEAR-1", "one of two equal centres named twice", POINTS, twins, 3, unique=False)
    yield case("nearest", "far", "NEAR-1", "an expanded square cancelling", POINTS + 8192, CENTRES + 8192, 2)
    yield case("nearest", "no-points", "NEAR-1", "an empty result mishandled", POINTS[:0], CENTRES, 2)

    words = np.arange(11) % 3
    yield case("update_centres", "means", "KMEANS-1", "sums in place of means", POINTS, words, 3)
    yield case("update_centres", "empty", "KMEANS-2", "empty words left at zero, or made equal", POINTS, 2 * words, 6)
    yield case("lloyd", "step", "KMEANS-3", "a fault in joining the stages", POINTS, CENTRES[:3])
    stray = np.vstack([CENTRES[:2], np.full((1, 4), 9.0)])
    yield case("lloyd", "empty", "KMEANS-2", "an empty centre left where it was", POINTS, stray)

    near = refimpl.nearest(POINTS, CENTRES, 5)
    yield case("llc_weights", "default", "LLC-2", "no trace; weights not summing to one", POINTS, CENTRES, near)
    yield case("llc_weights", "ridge", "LLC-2", "the regulariser ignored", POINTS, CENTRES, near[:, :3], regulariser=0.03)
    yield case("llc_weights", "close", "LLC-3", "a small trace taken for zero", POINTS / 256, CENTRES / 256, near[:, :2])
    same = np.array([[0, 3], [1, 2]])
    yield case("llc_weights", "on-codeword", "LLC-3", "a singular system", CENTRES[:2], twins, same)
    yield case("llc", "default", "LLC-1", "a fault in joining the stages", POINTS, CENTRES)
    yield case("llc", "few-words", "LLC-1", "more neighbours than words", POINTS, CENTRES[:3], regulariser=0.03)

    codes = noise((13, 2), 15, 2), (noise((13, 2), 16, 64) - 20) / 64
    places = noise((13,), 17, 9), noise((13,), 18, 16)
    yield case("spm", "scattered", "SPM-1 SPM-2 SPM-3", "sum or |·| for max; cells out of order", *codes, *places, [10, 17], 3)
    edge = np.array([[0], [1], [2], [0]]), np.array([[1.0], [0.5], [0.25], [0.75]])
    on_edge = np.array([2, 7, 4, 9]), np.array([3, 1, 6, 0]), [10, 7], 5
    yield case("spm", "cell-edges", "SPM-1", "cells by a pixel's corner, not its centre", *edge, *on_edge)
    yield case("spm", "faint", "SPM-3", "a short vector not scaled up", edge[0], edge[1] / 64, *on_edge, grids=[1])
    nothing = codes[0][:0], codes[1][:0], places[0][:0], places[1][:0], [10, 17], 3
    yield case("spm", "no-points", "SPM-3", "0 / 0", *nothing, grids=[2, 1])

    counts = codes[0], abs(codes[1]), *places, [10, 17], 3
    yield case("pyramid_histogram", "levels", "BOW-2", "the wrong weight for a level", *counts)
    yield case("pyramid_histogram", "bag", "BOW-2", "a total other than one", *counts, grids=[1])
    yield case("memberships", "default", "FUZZY-1", "the wrong power of the distance", POINTS, CENTRES)
    yield case("memberships", "on-centre", "FUZZY-1", "0 / 0", CENTRES[1:3], twins, fuzziness=2.0)
    yield case("fuzzy_cmeans", "steps", "FUZZY-2", "weights without the power", POINTS, CENTRES[:3], steps=2, fuzziness=1.5)
    catches = "a distance of zero that rounds to more, so that other centres move"
    yield case("fuzzy_cmeans", "on-centres", "FUZZY-2", catches, CENTRES[:5], CENTRES, steps=1, fuzziness=1.5)
    spreads = 2.0 ** -noise((7, 4), 19, 2)
    yield case("vlad", "residuals", "VLAD-2 VLAD-3", "no square root; words not normalised", POINTS, CENTRES, spreads)
    yield case("vlad", "no-points", "VLAD-3", "0 / 0", POINTS[:0], CENTRES, spreads)


def matching_cases():
    # As in generated cases, scores are quarters and margins 101sts, so that none is near a tie.
    labels, order = np.arange(7) % 3, noise((99,), 20, 6)
    tall, wide = (noise(shape, 21, 4) / 2 - 1 for shape in ((7, 4), (7, 9)))
    yield case("pegasos", "tall", "SVM-1 SVM-2", "no decay, no bias, or the last w for the mean", tall, labels, order, 25 / 101)
    yield case("pegasos", "wide", "SVM-1", "the bias feature fixed at 1", wide, labels, order[:30], 7 / 101, bias=0.5)
    yield case("pegasos", "one-step", "SVM-2", "steps counted from 0", tall, labels, order[:1], 0.5)
    yield case("svm_scores", "three", "SVM-3", "the bias left out or put first", POINTS, dyadic((3, 5), 22))

    stored = noise((4, 6), 23, 64) / 64 * np.array([[1], [3], [0.25], [2]])
    query = noise((6,), 24, 64) / 64
    yield case("intersection_distance", "unequal", "HIK-1", "dividing by the query's total", query, stored)
    odd = np.array([query, 0 * query, query / 2, 2 * query, query == 0])
    yield case("intersection_distance", "extremes", "HIK-2", "0 / 0 for an empty histogram", query, odd)
    yield case("intersection_distance", "none", "HIK-1", "an empty result mishandled", query, stored[:0])


def signature_cases():
    def of(name, clauses, catches, image, **bins):
        return case("signature", name, clauses, catches, *edges(image, c=0.1), **bins)

    yield of("scene", "DOGRSA-2 DOGRSA-4 DOGRSA-5 DOGRSA-6", "a sign, the axes, or the ranges", SCENE)
    yield of("bin-edges", "DOGRSA-7 DOGRSA-8", "values on a limit not shared", SQUARE)
    yield of("other-bins", "DOGRSA-8 DOGRSA-9", "bin counts fixed", BLOCK, orientations=4, radii=2, slopes=3)
    yield case("signature", "halves", "DOGRSA-1", "half edges left out or halved", *refimpl.gradient(GRAIN), GRAIN % 3)
    yield of("blank", "DOGRSA-9", "0 / 0", BLANK)

    def dots(name, clauses, catches, *places):
        halves = np.zeros((6, 9), np.uint8)
        halves[*np.transpose(places)] = 2
        d_row, d_col = (noise((2, 6, 9), 25, 400) - 200).astype(np.int16)
        return case("signature", name, clauses, catches, d_row, d_col, halves)

    yield dots("centroid-tie", "DOGRSA-3", "a quarter pixel rounded up", (0, 0), (1, 8), (2, 2), (5, 7), (1, 3), (0, 5), (4, 1), (5, 8))
    yield dots("one-column", "DOGRSA-5", "the centroid's column given one sign", (0, 4), (1, 4), (5, 4))
    yield dots("one-pixel", "DOGRSA-5 DOGRSA-7", "a radius of zero", (2, 5))
    faint = SCENE // 4 + painted(SHAPE, 0, (np.s_[:, :2], 130))
    yield case("dogrsa", "scene", "DOGRSA-1", "the c of torque, 0.15", faint)
    yield case("dogrsa", "other-c", "DOGRSA-1", "parameters not passed on", SCENE, orientations=2, radii=4, slopes=6, c=0.4)
    yield case("dogrsa_joint", "scene", "JOINT-1 JOINT-2 JOINT-3 JOINT-4 JOINT-5 JOINT-6", "axes, shares or the root", SCENE)
    yield case("dogrsa_joint", "blank", "JOINT-7", "0 / 0", BLANK)
    yield case("dogrsa_polar", "scene", "POLAR-1 POLAR-3 POLAR-4 POLAR-5 POLAR-6 POLAR-7 POLAR-8", "axes, shares, weights or the root", SCENE)
    yield case("dogrsa_polar", "bright", "POLAR-2", "no polarity", BLOCK)
    yield case("dogrsa_polar", "no-polarity", "POLAR-1 POLAR-2", "a pixel at the centroid kept; a polarity of 0 taken for 1", painted((7, 9), 20, (np.s_[:, 4], 120), (np.s_[:, 5:], 220)))
    yield case("dogrsa_polar", "blank", "POLAR-1", "0 / 0", BLANK)
    query, *stored = (np.rint(4096 * refimpl.dogrsa_polar(each)) / 4096 for each in (SCENE, np.rot90(SCENE), SCENE[::-1], BLOCK, GRAIN, BLANK))
    yield case("polar_distance", "turned", "POLAR-9", "no turns, or no mirror", query, np.array(stored))
    nudged = query.view(complex).reshape(7, 27) * np.exp(2j * np.pi * np.arange(7)[:, None] * 3 / 32)
    yield case("polar_distance", "between", "POLAR-9", "only every other angle tried", query, np.rint(4096 * nudged.reshape(1, -1).view(float)) / 4096)
    yield case("polar_distance", "none", "POLAR-9", "an empty result mishandled", query, np.array(stored)[:0])
    yield case("dense_sift", "scene", "SIFT-1 SIFT-2 SIFT-3 SIFT-4 SIFT-6", "the grid, order or clip", SCENE, size=12, step=4)
    yield case("dense_sift", "faint", "SIFT-5", "noise amplified", SCENE // 40 + 9, size=7, step=9)
    yield case("dense_sift", "too-small", "SIFT-1", "an empty result mishandled", GRAIN)


def all_cases():
    groups = image_cases, torque_cases, detector_cases, descriptor_cases
    for group in (*groups, coding_cases, matching_cases, signature_cases):
        yield from group()


def unchurned(made):
    """A case keeps the results that are stored for it, if they differ only by rounding."""
    path = GOLDEN / f"{made.op}.json"
    for stored in golden_cases(made.op) if path.exists() else ():
        if stored.id == made.id:
            with suppress(Mismatch):
                OPERATIONS[made.op].judge(made.args, made.expected, stored.expected, "exact")
                return replace(made, expected=stored.expected)
            print(f"{made.id} has new results")
    return made


def main():
    cases = list(map(unchurned, all_cases()))
    for op in OPERATIONS:
        fields = (vars(each) for each in cases if each.op == op)
        lines = ",\n".join(wire.dumps({k: v for k, v in each.items() if k not in ("op", "seconds")}) for each in fields)
        for folder in FOLDERS:
            folder.mkdir(exist_ok=True)
            text = f'{{"spec":"{SPEC}","op":"{op}","cases":[\n{lines}\n]}}\n'
            (folder / f"{op}.json").write_bytes(text.encode())
    print(f"{len(cases)} cases of {len(OPERATIONS)} operations")


if __name__ == "__main__":
    main()
