"""Xu et al., "Contour-Based Recognition": torque, the MTP detector and the MST descriptor.

In the paper's order: `forces` (Eqs. 1–3), `naive` (Eqs. 4–5), `patches` (Eq. 6), `integral`
(Eq. 7), `detector` with `extrema` (Algorithm 1), and `descriptor` with `sampling` and `alignment`
(§3.3). `limit` is ours.

The *force* is a ``(2, rows, cols)`` integer array holding each pixel's row and column component.
A *window* is a patch's outline: an odd height and width, upright or *diagonal* (the paper's 45°
patch). A *sum* is Eq. 5 over a window, an exact integer, and *torque* is that sum normalised by
Eq. 6. Names such as TORQUE-3 are clauses of the specification, in ``docs/spec``.
"""
