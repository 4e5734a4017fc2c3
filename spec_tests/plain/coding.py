"""Codebooks, codes, pooling and matching, a point at a time as the specification words them."""

import math

import numpy as np


def squared_distance(a, b):
    return float(np.sum((a - b)[::-1] ** 2))


def nearest(points, centres, count=1):
    def ranked(point):
        return sorted(range(len(centres)), key=lambda j: (squared_distance(point, centres[j]), -j))

    return np.array([ranked(point)[:count] for point in points], int).reshape(-1, count)


def update_centres(points, words, k):
    centres = np.zeros((k, points.shape[1]), points.dtype)
    for word in set(words.tolist()):
        members = points[words == word]
        centres[word] = sum(members[::-1]) / len(members)
    served = [squared_distance(p, centres[word]) for p, word in zip(points, words, strict=True)]
    for empty in sorted(set(range(k)) - set(words.tolist())):
        centres[empty] = points[max(range(len(points)), key=lambda i: (served[i], i))]
        served = [min(served[i], squared_distance(p, centres[empty])) for i, p in enumerate(points)]
    return centres


def lloyd(points, centres):
    return update_centres(points, nearest(points, centres)[:, 0], len(centres))


def llc_weights(points, centres, words, regulariser=1e-4):
    weights = np.zeros(words.shape, points.dtype)
    for i, (point, mine) in enumerate(zip(points, words, strict=True)):
        offsets = centres[mine] - point
        local = offsets @ offsets.T
        ridge = regulariser * np.trace(local) if local.any() else 1
        ones = np.ones(len(mine), points.dtype)
        solved = np.linalg.solve(local + ridge * np.diag(ones), ones)
        weights[i] = solved / solved.sum()
    return weights


def llc(points, centres, neighbours=5, regulariser=1e-4):
    words = nearest(points, centres, min(neighbours, len(centres)))
    return words, llc_weights(points, centres, words, regulariser)


def _pool(combine, words, weights, row, col, shape, size, grid):
    pooled = np.zeros((grid, grid, size), weights.dtype)
    for i, j in reversed(list(np.ndindex(words.shape))):
        down = (2 * row[i] + 1) * grid // (2 * shape[0])
        right = (2 * col[i] + 1) * grid // (2 * shape[1])
        place = down, right, words[i, j]
        pooled[place] = combine([pooled[place], weights[i, j]])
    return pooled.ravel()


def spm(words, weights, row, col, shape, size, grids=(4, 2, 1)):
    vector = np.concatenate([_pool(max, words, weights, row, col, shape, size, g) for g in grids])
    return vector / (math.hypot(*vector) or 1)


def pyramid_histogram(words, weights, row, col, shape, size, grids=(4, 2, 1)):
    shares = [2.0 ** -min(level + 1, len(grids) - 1) for level in range(len(grids))]
    levels = [_pool(sum, words, weights, row, col, shape, size, grid) for grid in grids]
    vector = np.concatenate([share * level for share, level in zip(shares, levels, strict=True)])
    return vector / (sum(vector) or 1)


def memberships(points, centres, fuzziness=1.1):
    shares = np.zeros((len(points), len(centres)), points.dtype)
    for point, share in zip(points, shares, strict=True):
        squared = np.array([squared_distance(point, centre) for centre in centres])
        share[:] = (
            squared == 0 if 0 in squared else (min(squared) / squared) ** (1 / (fuzziness - 1))
        )
        share /= sum(share)
    return shares


def fuzzy_cmeans(points, centres, steps=20, fuzziness=1.1):
    centres = centres.copy()
    for _ in range(steps):
        pull = memberships(points, centres, fuzziness) ** fuzziness
        for centre, weights in zip(centres, pull.T, strict=True):
            if weights.any():
                centre[:] = sum(w * p for w, p in zip(weights, points, strict=True)) / sum(weights)
    return centres


def vlad(points, centres, spreads):
    sums = np.zeros((len(centres), 2, centres.shape[1]), points.dtype)
    for point, (word,) in zip(points, nearest(points, centres), strict=True):
        z = (point - centres[word]) / spreads[word]
        sums[word] += z, z**2 - 1
    roots = np.copysign(abs(sums) ** 0.5, sums).reshape(-1, centres.shape[1])
    vector = np.concatenate([block / (math.hypot(*block) or 1) for block in roots])
    return vector / (math.hypot(*vector) or 1)


def pegasos(vectors, labels, order, regulariser, bias=1):
    model = []
    for label in range(max(labels) + 1):
        w, history = np.zeros(vectors.shape[1] + 1, vectors.dtype), []
        for t, i in enumerate(order, 1):
            x = np.append(vectors[i], vectors.dtype.type(bias))
            y = 1 if labels[i] == label else -1
            violated = y * (w @ x) < 1
            w = (1 - 1 / t) * w + violated * y * x / (regulariser * t)
            history.append(w)
        mean = np.mean(history[len(order) // 2 :], axis=0)
        model.append([*mean[:-1], bias * mean[-1]])
    return np.array(model)


def svm_scores(vectors, model):
    scores = [[sum(w[:-1] * x, w[-1]) for w in model] for x in vectors]
    return np.reshape(scores, (len(vectors), len(model)))


def intersection_distance(query, stored):
    def distance(histogram):
        shared = sum(map(min, query[::-1], histogram[::-1]))
        return 1 - shared / sum(histogram[::-1]) if histogram.any() else 1

    return np.array([distance(histogram) for histogram in stored], float)
