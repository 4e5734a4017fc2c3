"""The example in docs/porting.md of a C library checked in process."""

import re
import subprocess

import pytest

from refimpl.testing import Mismatch
from spec_tests.support import ROOT

PAGE = (ROOT / "docs/porting.md").read_text()


def run_example(source, folder):
    (folder / "gradient.c").write_text(source)
    subprocess.run(re.search(r"^cc .*", PAGE, re.MULTILINE)[0].split(), cwd=folder, check=True)
    namespace = {"__file__": str(folder / "test_gradient.py")}
    exec(block("py"), namespace)
    namespace["test_gradient"]()


def block(language):
    return re.search(rf"(?s)```{language}\n(.*?)```", PAGE)[1]


def test_the_c_example_compiles_and_conforms(tmp_path):
    run_example(block("c"), tmp_path)


def test_a_16_bit_index_in_it_is_caught_at_a_real_size(tmp_path):
    with pytest.raises(Mismatch, match="shrunk from"):
        run_example(block("c").replace("size_t i =", "uint16_t i ="), tmp_path)
