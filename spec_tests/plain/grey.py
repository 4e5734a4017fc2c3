"""Grey conversion, shrinking and trimming, pixel by pixel as the specification words them.

Planes are NumPy arrays of Python numbers, so that nothing rounds or wraps unasked.
"""

import math
from fractions import Fraction
from itertools import pairwise

import numpy as np

from .image import gradient, has_outline, squares, stands_out

HALF = Fraction(1, 2)
SCALES = [(0, 1), (0, 255), (-128, 127), (0, 65535), (-32768, 32767)]


def each(function, *planes):
    return np.frompyfunc(function, len(planes), 1)(*planes)


def span(values):
    return values.max() - values.min()


def median(values):
    return sorted(values)[len(values) // 2]


def rescaled(values, black, white, top):
    return each(lambda v: math.floor((v - black) * top / (white - black) + 0.5), values)


def edge_stands_out(plane):
    return stands_out(squares(*gradient(plane)).values())


def eight_bits(samples, dtype):
    if dtype in (np.uint8, bool):
        return samples * (255 if dtype.kind == "b" else 1)
    least, greatest, real = samples.min(), samples.max(), dtype.kind == "f"
    flat = span(samples) <= real * abs(greatest) / 2**20
    for black, white in SCALES if real else SCALES[1:]:
        level = (white - black) / 255
        if black - level / 2 < least and greatest < white + level / 2:
            whole = all(abs(v / level - round(v / level)) <= real / 8 for v in samples.flat)
            eight = least >= 0 and span(samples) >= level / 2 and whole
            if span(samples) >= 64 * level or flat or eight:
                return rescaled(samples, black, white, 255)
            break
    return 0 * samples if flat else stretched(samples)


def stretched(samples):
    wide = rescaled(samples, samples.min(), samples.max(), 255)
    if any(edge_stands_out(plane) for plane in wide):
        return wide
    return rescaled(samples, samples.min(), samples.max(), 64)


def opacity(alpha, dtype):
    if dtype in (np.uint8, bool):
        return eight_bits(alpha, dtype)
    tops = [top for top in (1, 255, 1023, 4095, 16383, 65535) if round(alpha.max()) <= top]
    opaque = tops[0] if tops else alpha.max()
    return rescaled(alpha.clip(0, opaque), 0, opaque, 255)


def like_labels(levels):
    return levels.min() <= 1 and levels.max() < 16


def spread(levels):
    width = span(levels)
    drawn = 1 <= width <= 15 and (like_labels(levels) or len(set(levels.flat)) <= width / 2)
    if drawn and (levels.max() == 1 or edge_stands_out(levels)):
        levels = (levels - levels.min()) * (255 // width)
    return levels.astype(np.uint8)


def grey(picture):
    planes = np.moveaxis(picture.reshape(*picture.shape[:2], -1), 2, 0).astype(object)
    if len(planes) == 1:
        return spread(eight_bits(planes, picture.dtype)[0])
    colours, alpha = planes[:3], np.full(picture.shape[:2], 255, object)
    if len(planes) == 4:
        first = np.unravel_index(planes[3].argmax(), alpha.shape)
        colours = np.array([np.where(planes[3] > 0, c, c[first]) for c in colours])
        alpha = opacity(planes[3], picture.dtype)
    red, green, blue = eight_bits(colours, picture.dtype)

    def over_white(level):
        return 255 - ((255 - level) * alpha + 127) // 255

    brightness = over_white((299 * red + 587 * green + 114 * blue + 500) // 1000)
    channels = [over_white(red), over_white(green), over_white(blue)]
    widest = max([*channels, alpha], key=span)
    if span(brightness) < 64 and span(widest) >= max(64, 3 * span(brightness)):
        return spread(widest)
    coloured = any((brightness != channel).any() for channel in channels)
    return spread(0 * brightness if coloured and like_labels(brightness) else brightness)


def exact_means(image, longest):
    size = max(image.shape)

    def spans(side):
        count = max(1, math.floor(Fraction(side * min(longest, size), size) + HALF))
        return [
            [(k, min(b, k + 1) - max(a, k)) for k in range(math.floor(a), math.ceil(b))]
            for a, b in pairwise(Fraction(i * side, count) for i in range(count + 1))
        ]

    def mean(down, across):
        covered = [(int(image[r, c]), p * q) for r, p in down for c, q in across]
        return Fraction(sum(v * share for v, share in covered), sum(share for _, share in covered))

    downs, acrosses = map(spans, image.shape)
    return np.array([[mean(down, across) for across in acrosses] for down in downs])


def rounded(means, old):
    levels = each(lambda mean: math.floor(mean + HALF), means)
    faded = span(levels) < 64 and not has_outline(squares(*gradient(levels)).values())
    if int(span(old)) >= 128 and faded and span(means):
        wide = each(lambda v: math.floor((v - means.min()) * 255 / span(means) + HALF), means)
        if edge_stands_out(wide):
            return wide.astype(np.uint8)
    return spread(0 * levels if like_labels(levels) else levels)


def shrink(image, longest=300):
    return image if max(image.shape) <= longest else rounded(exact_means(image, longest), image)


def sides(image):
    return [side.tolist() for side in (image[0], image[-1], image[:, 0], image[:, -1])]


def border(image):
    return [v for side in sides(image) for v in side]


def margin(length):
    return 2 + length // 16


def is_photograph(shown, away, reach):
    unfilled = Fraction(sum(v <= reach for v in border(away)), len(border(away)))
    rows, cols = (range(math.ceil(n / 16), n - math.ceil(n / 16)) for n in shown.shape)
    cross = [(0, 0), (0, 1), (1, 0), (0, -1), (-1, 0)]
    inside = [
        (r, c) for r in rows for c in cols if all(away[r + i, c + j] > reach for i, j in cross)
    ]
    body = [int(shown[place]) for place in inside]
    usual = median(body or [0])
    varied = Fraction(sum(abs(v - usual) > 2 * reach for v in body), len(body) or 1)
    return (unfilled < 1 / 4 and varied > 1 / 4) or (unfilled < 1 / 8 and varied > 1 / 32)


def trimmed_once(image, longest):
    corners = [int(image[r, c]) for r in (0, -1) for c in (0, -1)]
    ground = median([*corners, median(border(image))])
    away = abs(image.astype(int) - ground)
    contrast = away.max()
    steps = [abs(b - a) for side in sides(image) for a, b in pairwise([side[0], *side])]
    reach = max(contrast // 16, 6 * median(steps))
    top, bottom, left, right = (max(side) <= reach for side in sides(away))
    plain = [v <= reach or v >= contrast - reach for v in border(away)]
    framed = (top and bottom) or (left and right) or 8 * sum(plain) >= 7 * len(plain)
    if not (3 * reach < contrast and framed):
        return shrink(image, longest)
    row, col = np.nonzero(away > reach)
    box = np.s_[min(row) : max(row) + 1, min(col) : max(col) + 1]
    shown = image[box]
    photograph = is_photograph(shown, away[box], contrast // 16)
    room = longest - 2 * margin(longest)
    if photograph or room < 1:
        return shrink(grey(shown), longest)
    means = exact_means(shown, room)
    padded = np.pad(means, margin(max(means.shape)), constant_values=Fraction(ground))
    return rounded(each(Fraction, padded), shown)


def trim(image, longest=300):
    again = trimmed_once(image, longest)
    return image if np.array_equal(again, image) else trim(again, longest)
