"""The package with nothing but NumPy, under another name, and as it is installed."""

import ast
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from spec_tests.support import ROOT, python

UV = sys.executable, "-m", "uv"
LAYERS = ["kernels", "image", "torque", "signatures", "baselines", "coding", "matching"]
LAYERS += ["files", "pipelines", "conformance", "testing", "cli"]
OTHERS = {"files": {"PIL"}, "pipelines": {"sklearn"}, "testing": {"hypothesis"}}
OTHERS["cli"] = {"tqdm", "matplotlib", "distributed"}


@pytest.mark.parametrize("layer", LAYERS)
def test_a_subpackage_imports_only_from_those_before_it(layer):
    allowed = {*sys.stdlib_module_names, "numpy", *OTHERS.get(layer, ())}
    earlier = {"", *LAYERS[: LAYERS.index(layer)]}
    for path in (ROOT / "refimpl" / layer).glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                assert {alias.name.split(".")[0] for alias in node.names} <= allowed, path
            elif isinstance(node, ast.ImportFrom) and node.level != 1:
                assert (node.module or "").split(".")[0] in (earlier if node.level else allowed), (
                    path
                )


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    """Runs Python with NumPy, a copy of the package as ``app.shapes``, and nothing else."""
    folder = tmp_path_factory.mktemp("bare")
    shutil.copytree(ROOT / "refimpl", folder / "app" / "shapes")
    for path in Path(np.__file__).parents[1].glob("numpy*"):
        (folder / path.name).symlink_to(path)
    return lambda *arguments: python("-S", "-E", *arguments, cwd=folder)


def test_a_renamed_copy_with_numpy_alone_trains_saves_and_loads(bare):
    script = """
import sys
from app import shapes
from app.shapes.image.clutter import scenes
assert not {"refimpl", "json", "concurrent.futures", "numpy.random", "argparse"} & set(sys.modules)
images, labels = scenes(3, seed=0)
shapes.Recognizer("sift-spm").fit(images, labels).save("model")
shapes.Index().add(images, range(15)).save("index")
print(shapes.Recognizer.load("model").predict(images[:1])[0], end=" ")
print(shapes.Index.load("index").search(images[4])[0])
"""
    assert bare("-c", script).stdout == "arrow Match(key=4, distance=0.0)\n"


def test_the_demo_and_the_vectors_need_only_numpy(bare):
    demo = bare("-m", "app.shapes", "demo")
    _, recognised, _, joint = map(int, re.findall(r"(\d+)%", demo.stdout))
    assert min(recognised, joint) >= 90
    command = "-m", "app.shapes"
    port = sys.executable, "-S", "-E", *command, "serve"
    run = bare(*command, "conform", "--only", "gradient,search", "--", *port)
    assert run.returncode == 0
    assert "leaving out properties" in run.stderr


@pytest.mark.parametrize(
    ("command", "extra"),
    [
        ("describe a.png -o a.npz", "images"),
        ("index {} -o i --jobs 2", "images"),
        ("show a.png -o b.png", "pictures"),
        ("evaluate {} --scheduler tcp://127.0.0.1:1", "dask"),
        ("conform --examples 5 -- port", "testing"),
    ],
)
def test_a_command_that_needs_an_extra_names_it(bare, folder, command, extra):
    run = bare("-m", "app.shapes", *command.format(folder).split())
    assert (run.returncode, run.stderr.count("\n")) == (2, 1)
    assert f"the extra '{extra}'" in run.stderr


@pytest.mark.skipif(not os.environ.get("CI"), reason="downloads packages: set CI=true")
@pytest.mark.parametrize("source", ["wheel", "sdist", "git"])
def test_it_installs_and_runs_outside_the_checkout(tmp_path, folder, source):
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}

    def run(*command):
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    if source != "git":
        assert run(*UV, "build", f"--{source}", "-o", "dist", ROOT).returncode == 0
    target = f"git+{ROOT.as_uri()}" if source == "git" else next(tmp_path.glob("dist/refimpl*"))
    extras = ["pillow", "tqdm", "hypothesis", "pytest"] if source == "wheel" else []
    run(*UV, "venv", "--python", sys.executable, "venv")
    assert run(*UV, "pip", "install", "--python", "venv", target, *extras).returncode == 0
    assert next(tmp_path.glob("venv/**/refimpl/py.typed"))
    assert "named rightly" in run("venv/bin/refimpl", "demo").stdout
    if source == "wheel":
        run("venv/bin/refimpl", "train", folder, "-o", "model", "--method", "sift-llc")
        assert (
            run("venv/bin/refimpl", "predict", "model", folder / "star").stdout.count("\tstar") == 6
        )
        example = re.search(
            r"(?s)```python\n(# test_mine.py.*?)```", (ROOT / "docs/testing.md").read_text()
        )
        (tmp_path / "test_mine.py").write_text(example[1])
        report = run("venv/bin/pytest", "test_mine.py").stdout
        assert "1 failed" in report
        assert re.search(r"'height': 1,\s+(E\s+)?'width': 3", report)
