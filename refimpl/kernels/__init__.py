"""General array primitives, tuned for speed. Nothing here knows of either paper.

A reader of the papers needs only each one's contract, the first line of its docstring.
"""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
