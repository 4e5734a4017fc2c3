"""The manual's examples run, and what it names exists."""

import re
import shlex

import pytest
from PIL import Image

import refimpl
from refimpl.cli.arguments import parser
from spec_tests.support import ROOT, drawn
from tools import signatures

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", page.read_text())


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples_print_what_they_say(page, folder, monkeypatch, capsys):
    monkeypatch.chdir(folder.parent)
    Image.fromarray(drawn(1, seed=9)[0][2]).save("query.png")
    namespace = {"__name__": "example"}
    for block in blocks(page, "python"):
        exec(block, namespace)
        if not block.startswith("# test_mine.py"):  # That one is meant to fail, and is run as is.
            for name in re.findall(r"^def (test_\w+)\(\)", block, re.MULTILINE):
                namespace[name]()
        assert capsys.readouterr().out.splitlines() == re.findall(r"print\(.*\)  # (.*)", block)


def test_shell_examples_are_valid_commands():
    text = "".join(block for page in PAGES for block in blocks(page, "sh")).replace("\\\n", "")
    commands = re.findall(r"^(?:\S+/)?refimpl (.*)", text, re.MULTILINE)
    assert len(commands) > 10
    for command in commands:
        assert parser().parse_args(shlex.split(command, comments=True)).run


def test_links_lead_somewhere():
    links = [
        (page, link)
        for page in PAGES
        for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text())
    ]
    assert [(page, link) for page, link in links if not (page.parent / link).exists()] == []


def test_the_api_page_shows_true_signatures():
    """To mend it, run ``python -m tools.signatures``."""
    page = signatures.PAGE.read_text()
    assert "`torque_map(image, height, width, diagonal=False, *, c=0.15, thin=True)`" in page
    assert signatures.refreshed(page) == page


def test_the_papers_page_names_functions_clauses_and_tests_that_exist():
    page = (ROOT / "docs/papers.md").read_text()
    functions = re.findall(r"\[`(\w+)`\]\(\.\./(\S+?\.py)\)", page)
    tests = "".join(path.read_text() for path in ROOT.glob("spec_tests/**/test_*.py"))
    spec = "".join(path.read_text() for path in ROOT.glob("docs/spec/*.md"))
    assert len(functions) > 20
    assert [
        name for name, path in functions if f"def {name}(" not in (ROOT / path).read_text()
    ] == []
    assert [name for name in re.findall(r"`(test_\w+)`", page) if f"def {name}(" not in tests] == []
    assert [
        name for name in re.findall(r"\| ([A-Z]+-\d+) \|", page) if f"**{name}**" not in spec
    ] == []


def test_every_public_name_method_and_option_is_documented():
    api, commands = ((ROOT / "docs" / name).read_text() for name in ("api.md", "commands.md"))
    assert [name for name in refimpl.__all__ if not re.search(rf"`{name}\b", api)] == []
    methods = (ROOT / "docs/methods.md").read_text()
    assert [name for name in refimpl.METHODS if f"`{name}`" not in methods] == []
    options = set(re.findall(r'"(--[a-z-]+)"', (ROOT / "refimpl/cli/arguments.py").read_text()))
    assert {
        o for o in options if o not in commands + (ROOT / "docs/porting.md").read_text()
    } == set()
