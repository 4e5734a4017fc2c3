"""Finished computations, kept only for the code and the data that made them."""

import hashlib
import sys
from collections.abc import Callable, Iterable
from importlib.metadata import version
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from refimpl.files.writing import replacing
from refimpl.image import Array

ROOT = Path(__file__).parents[2]
LIBRARIES = ("numpy", "pillow", "scikit-image", "scikit-learn", "opencv-python-headless")
BYSTANDERS = ("cli", "conformance", "testing")  # Packages of refimpl that move no figure.


def sources() -> list[Path]:
    """Every source file on which a figure can depend."""
    package = ROOT / "refimpl"
    product = [
        p for p in package.rglob("*.py") if p.relative_to(package).parts[0] not in BYSTANDERS
    ]
    return sorted([*product, *Path(__file__).parent.glob("*.py")])


def fingerprint(files: Iterable[Path]) -> str:
    """A name that changes with any file's name or bytes, and with any library's version."""
    digest = hashlib.sha256(repr([version(name) for name in LIBRARIES]).encode())
    for file in files:
        digest.update(f"{file.parent.name}/{file.name}".encode())
        digest.update(hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()[:12]


class Cache:
    """Named arrays, in a subfolder of `folder` that is named after the `files` they depend on."""

    def __init__(self, folder: Path, files: Iterable[Path]) -> None:
        self.folder = folder / fingerprint(files)
        self.folder.mkdir(parents=True, exist_ok=True)

    def __call__(self, name: str, compute: Callable[[], ArrayLike]) -> Array:
        """The array of this name, computed first if it is not there."""
        path = self.folder / f"{hashlib.sha256(name.encode()).hexdigest()[:16]}.npy"
        if not path.exists():
            print(name[:100], file=sys.stderr, flush=True)
            result = compute()
            with replacing(path) as file:
                np.save(file, result)
        return np.load(path)
