"""Drawn data and small methods that several test modules share."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

import refimpl
from refimpl.image.clutter import scene

ROOT = Path(__file__).parents[1]
CLASSES = ("cross", "disc", "star")


def drawn(count, seed=0, shape=(48, 60)):
    rng, names = np.random.default_rng(seed), list(CLASSES) * count
    return [scene(name, rng, shape) for name in names], names


def write_classes(folder, count=6):
    for number, (image, name) in enumerate(zip(*drawn(count), strict=True)):
        (folder / name).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(folder / name / f"{number:02}.png")
    return folder


def small(name, words=24):
    """A method of the table with small codebooks and few patches."""

    def shrunk(part, **fields):
        return replace(part, **{k: v for k, v in fields.items() if hasattr(part, k)})

    method = refimpl.METHODS[name]
    channels = tuple(
        replace(
            channel,
            features=shrunk(channel.features, limit=300),
            coder=shrunk(channel.coder, words=words, sample=2000, dims=12),
        )
        for channel in method.channels
    )
    return replace(method, channels=channels)


def python(*arguments, cwd=ROOT, **options):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=300, **options)
