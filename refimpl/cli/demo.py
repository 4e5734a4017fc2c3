"""Both systems from end to end, on scenes drawn for the purpose."""

import time
from argparse import Namespace

import numpy as np

from ..image.clutter import OUTLINES, scenes
from ..pipelines.coders import Llc
from ..pipelines.extractors import MtpMst
from ..pipelines.index import Index
from ..pipelines.methods import Method, channels
from ..pipelines.recognizer import Recognizer
from ..torque.detector import mtp

# The paper's system, with codebooks and a limit on patches to suit small, simple scenes.
_CODER = Llc(256, sample=20_000)
SMALL = Method(
    "small mtp-mst", "cosine", channels(MtpMst(thin=False, limit=1500, align=False), _CODER, _CODER)
)


def demo(arguments: Namespace) -> None:
    start = time.perf_counter()
    (known, labels), (unseen, truth) = scenes(20, seed=1), scenes(20, seed=2)
    print(f"Drew {len(known)} cluttered scenes to learn from and {len(unseen)} to test on.")
    print(f"Shapes: {', '.join(OUTLINES)}. Guessing would score {1 / len(OUTLINES):.0%}.\n")

    patches = mtp(known[0])
    best = patches[patches.torque.argmax()]
    print(
        f"The first has {len(patches)} extremal torque patches; the strongest, at row {best.row[0]}"
        f" and column {best.col[0]}, has a torque of {best.torque[0]:.2f}.\n"
    )

    accuracy = Recognizer(SMALL).fit(known, labels).score(unseen, truth)
    print(f"Recognition by MTP, MST, LLC and an SVM: {accuracy:.0%} of unseen scenes named rightly")
    for method in ("dogrsa", "dogrsa-joint"):
        index = Index(method).add(known, range(len(known)))
        found = [labels[int(index.search(image, top=1)[0].key)] for image in unseen]
        right = np.mean(np.array(found) == truth)
        print(f"Search by {method}: {right:.0%} of first matches have the query's shape")
    print(f"\nDone in {time.perf_counter() - start:.1f} s.")
