"""Xu et al., "Contour-Based Recognition": torque, the MTP detector and the MST descriptor.

The *force* is a ``(2, rows, cols)`` integer array holding each pixel's row and column component.
A *window* is a patch's outline: an odd height and width, upright or diagonal. A *sum* is Eq. 5 over
a window, an exact integer; *torque* is that sum normalised by Eq. 6.
"""
