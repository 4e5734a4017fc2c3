"""Bring the signatures in docs/api.md up to date: ``python -m tools.signatures``."""

import inspect
import re
from pathlib import Path

import refimpl

PAGE = Path(__file__).parents[1] / "docs" / "api.md"


class Shown:
    """A default, as a caller would write it."""

    def __init__(self, parameter):
        self.name, self.value = parameter.name, parameter.default

    def __repr__(self):
        if isinstance(self.value, refimpl.Runner):
            return "LOCAL"
        if isinstance(self.value, type):
            return f"np.{self.value.__name__}"
        return "cores" if self.name == "workers" else repr(self.value).replace("'", '"')


def signature(name):
    parameters = [
        each.replace(
            annotation=each.empty, default=each.empty if each.default is each.empty else Shown(each)
        )
        for each in inspect.signature(getattr(refimpl, name)).parameters.values()
    ]
    return f"{name}{inspect.Signature(parameters)}"


def refreshed(text):
    """The page, with the true signature in the first column of each row."""
    return re.sub(r"(?m)^\| `(\w+)\(.*?\)` \|", lambda row: f"| `{signature(row[1])}` |", text)


if __name__ == "__main__":
    PAGE.write_text(refreshed(PAGE.read_text()))
