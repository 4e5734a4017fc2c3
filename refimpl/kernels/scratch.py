"""Arrays to work in, which are made once and used many times."""

from typing import Any

import numpy as np

from . import Array

LINE = 64  # Bytes in a cache line. A vector store that straddles two takes longer.


def scratch(count: int, length: int, dtype: Any) -> Array:
    """An empty ``(count, length)`` array, each of whose rows starts on a cache line."""
    size = length * np.dtype(dtype).itemsize
    stride = -(-size // LINE) * LINE
    memory = np.empty(count * stride + LINE, np.uint8)
    start = -memory.__array_interface__["data"][0] % LINE
    return memory[start : start + count * stride].reshape(count, stride)[:, :size].view(dtype)
