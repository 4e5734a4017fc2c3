import os
from pathlib import Path

import pytest
from hypothesis import settings

import refimpl
from refimpl.cli import main
from spec_tests.support import write_classes

settings.register_profile("quick", derandomize=True, max_examples=25, deadline=None, database=None)
settings.register_profile("thorough", max_examples=1000, deadline=None, database=None)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.fixture(scope="session")
def data():
    """The folder of public images, which the repository does not hold."""
    folder = Path(os.environ.get("REFIMPL_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("needs the public test images: set REFIMPL_DATA (see docs/architecture.md)")
    return folder


@pytest.fixture(scope="session")
def photos(data):
    """One photograph from each of a dozen Caltech-101 classes."""
    paths = sorted((data / "caltech101").glob("*/image_0002.jpg"))[::9]
    return [refimpl.shrink(refimpl.read_image(path)) for path in paths]


@pytest.fixture
def folder(tmp_path):
    """Six drawn scenes in each of three class folders."""
    return write_classes(tmp_path / "photos")


@pytest.fixture
def cli(capsys):
    """Runs a command in this process, giving its status, output lines and message lines."""

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        return status, out.splitlines(), err.splitlines()

    return run
