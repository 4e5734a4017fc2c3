"""Edges, pixel by pixel as the specification words them."""

import math

import numpy as np


def gradient(image):
    rows, cols = image.shape
    levels = image.tolist()

    def at(r, c):
        return levels[min(max(r, 0), rows - 1)][min(max(c, 0), cols - 1)]

    d_row, d_col = np.zeros((2, rows, cols), int)
    taps = ((-1, 1), (0, 2), (1, 1))
    for r, c in np.ndindex(rows, cols):
        d_row[r, c] = sum(w * (at(r + 1, c + k) - at(r - 1, c + k)) for k, w in taps)
        d_col[r, c] = sum(w * (at(r + k, c + 1) - at(r + k, c - 1)) for k, w in taps)
    return d_row, d_col


def squares(d_row, d_col):
    return {p: int(d_row[p]) ** 2 + int(d_col[p]) ** 2 for p in np.ndindex(d_row.shape)}


def stands_out(squared):
    largest = max(squared)
    return 2 * sum(36 * value < largest for value in squared) > len(squared)


def has_outline(squared):
    return max(squared) >= 192**2 or (max(squared) >= 60**2 and stands_out(squared))


def strong_edges(d_row, d_col, c=0.15, thin=True):
    squared = squares(d_row, d_col)
    outlined = has_outline(squared.values())
    largest, m = max(squared.values()), math.floor(1000 * c + 0.5)

    def crest(r, k, down, right):
        others = [squared.get((r + s * down, k + s * right), 0) for s in (-1, 1)]
        return 0 if max(others) > squared[r, k] else sum(o < squared[r, k] for o in others)

    halves = np.zeros(d_row.shape, np.uint8)
    for p, value in squared.items():
        if outlined and value > 0 and 1000**2 * value >= m**2 * largest:
            vertical = crest(*p, 1, 0) if abs(d_row[p]) >= abs(d_col[p]) else 0
            horizontal = crest(*p, 0, 1) if abs(d_col[p]) >= abs(d_row[p]) else 0
            halves[p] = max(vertical, horizontal) if thin else 2
    return halves


def edges(image, c=0.15, thin=True):
    d_row, d_col = gradient(image)
    return d_row, d_col, strong_edges(d_row, d_col, c, thin)
