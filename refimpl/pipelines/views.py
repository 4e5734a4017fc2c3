"""The vectors by which an image is stored and sought, upright or at any angle."""

from dataclasses import dataclass

import numpy as np

from ..image import Array
from ..image.edges import edges
from ..image.turning import rounded, turned_copies
from ..matching.distances import DISTANCES
from .encoder import Encoder


@dataclass(frozen=True, eq=False)
class Views:
    """All that a worker needs to store or seek a framed image (clause SEARCH-3).

    With `any_angle`, an image is stored once and sought by many turned copies; its distance from
    an entry is the least of theirs. A method that already matches at any angle needs no copies.
    """

    encoder: Encoder
    any_angle: bool = False

    def entry(self, image: Array) -> Array:
        """The row that an index keeps; all zeros if the image has no contours."""
        method = self.encoder.method
        if self._turns(image):
            vector = self.encoder.untrimmed.encode(rounded(image, method.longest))
        else:
            vector = self.encoder.encode(image)
        return DISTANCES[method.distance].entry(vector)

    def queries(self, image: Array) -> Array:
        """``(copies, length)`` vectors to seek; none if the image has no contours."""
        if self._turns(image):
            copies = turned_copies(image, self.encoder.method.longest)
            vectors = np.array([self.encoder.untrimmed.encode(copy) for copy in copies])
        else:
            vectors = self.encoder.encode(image)[None]
        return vectors[vectors.any(axis=1)]

    def _turns(self, image: Array) -> bool:
        if not self.any_angle or DISTANCES[self.encoder.method.distance].any_angle:
            return False
        # Fading the rim of a blank image could give it contours.
        return bool(edges(image).halves.any())
