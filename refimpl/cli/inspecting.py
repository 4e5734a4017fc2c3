"""The commands that look at one image."""

from argparse import Namespace
from typing import Any

import numpy as np

from ..files.writing import replacing
from ..pipelines.runner import Framing, load
from ..signatures.dogrsa import dogrsa
from ..signatures.joint import dogrsa_joint
from ..torque.descriptor import mst
from ..torque.detector import mtp
from .output import say

AS_THE_PAPERS_SEE_IT = Framing(draft=True)


def describe(arguments: Namespace) -> None:
    image = load(arguments.image, AS_THE_PAPERS_SEE_IT)
    patches = mtp(image, limit=arguments.limit)
    arrays: dict[str, Any] = {
        "image": image,
        **patches.columns(),
        "mst": mst(image, patches, align=arguments.align),
        "dogrsa": dogrsa(image),
        "dogrsa_joint": dogrsa_joint(image),
    }
    with replacing(arguments.output) as file:
        np.savez(file, **arrays)
    say(f"wrote {arguments.output}: {len(patches)} patches of a {image.shape} image")


def show(arguments: Namespace) -> None:
    from . import pictures

    pictures.check(arguments.output)
    pictures.save(pictures.stages(load(arguments.image, AS_THE_PAPERS_SEE_IT)), arguments.output)
