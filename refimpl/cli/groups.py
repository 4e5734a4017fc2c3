"""Reading each image's group from its name, for ``--groups``."""

import os
import re
from collections.abc import Mapping, Sequence


def groups_by_name(
    folder: str, classes: Mapping[str, Sequence[str]], pattern: re.Pattern[str]
) -> dict[str, list[str]]:
    """For each class, the text that `pattern` finds in each image's path within its subfolder."""
    return {
        name: [_group(path, os.path.join(folder, name), pattern) for path in paths]
        for name, paths in classes.items()
    }


def _group(path: str, subfolder: str, pattern: re.Pattern[str]) -> str:
    """The first match, or the first bracketed part of it if the pattern has one."""
    found = pattern.search(os.path.relpath(path, subfolder).replace(os.sep, "/"))
    if found and (group := found[1 if pattern.groups else 0]):
        return group
    raise ValueError(f"--groups '{pattern.pattern}' finds nothing in the name of {path}")
