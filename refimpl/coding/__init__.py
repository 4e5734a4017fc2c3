"""From a set of descriptors to one vector.

*Points* are the rows of an ``(n, dims)`` array. A *codebook* is a ``(words, dims)`` array of
*centres*, or codewords. *Inertia* is the summed squared distance of points to their nearest
centres. Functions compute in ``float32`` when given it, and otherwise in ``float64``.
"""
