"""From any picture to grey levels and edges, in integers.

An *image* is a ``(rows, cols)`` array of ``uint8``. Rows run down and columns run right, and every
pair of coordinates or components is in that order.
"""

from ..kernels import Array

__all__ = ["Array"]
