"""What an index holds: a row of numbers under each key."""

import os
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from ..image import Array
from ..kernels.pages import Pages

Key = str | int


def as_key(key: Any) -> Key:
    """A plain string or integer that equals `key`, or is its path."""
    if isinstance(key, os.PathLike):
        return os.fsdecode(key)
    if isinstance(key, str):
        return str.__str__(key)  # Plain `str` would give the name of an enum's member.
    if isinstance(key, int | np.integer) and not isinstance(key, bool):
        return int(key)
    raise ValueError(f"a key is a string, a path or an integer, not {key!r:.40}")


def as_keys(keys: Iterable[Any], count: int) -> list[Key]:
    """One key for each of `count` images, in their order."""
    if isinstance(keys, str | bytes | os.PathLike) or not isinstance(keys, Iterable):
        raise ValueError(f"keys are a list, with one for each image: write [{keys!r:.40}]")
    if isinstance(keys, set | frozenset) and count > 1:
        raise ValueError("a set of keys has no order: give a list, in the order of the images")
    plain = [as_key(key) for key in keys]
    if not count == len(plain) == len(set(plain)):
        raise ValueError(f"give {count} different keys, one for each image")
    return plain


def composed(name: str) -> str:
    """One spelling for a name, whether its accents are characters of their own or not."""
    return unicodedata.normalize("NFC", name)


class Entries:
    """Rows under distinct keys. Keys are kept as they were spelled."""

    def __init__(self, keys: list[Key], rows: Pages) -> None:
        self.rows = rows
        self._set_keys(keys)

    def find(self, key: Key) -> Key | None:
        """The key as it is held: itself, or else one whose accents are composed otherwise."""
        if key in self._numbers:
            return key
        if isinstance(key, int):
            return None
        spellings = [composed(key), *self._uncomposed.get(composed(key), [])]
        return next((each for each in spellings if each in self._numbers), None)

    def put(self, key: Key, row: Array) -> None:
        """Add a row, or replace the one under this key."""
        if key in self._numbers:
            self.rows[self._numbers[key]] = row
            return
        self.rows.extend(row[None])
        self._numbers[key] = len(self.keys)
        self.keys.append(key)
        self._note_spelling(key)

    def remove(self, key: Key) -> None:
        """Forget a key, by moving the last entry into its place."""
        number, last_key, last_row = self._numbers.pop(key), self.keys.pop(), self.rows.pop()
        if last_key != key:
            self.keys[number], self.rows[number] = last_key, last_row
            self._numbers[last_key] = number

    def rename(self, new_keys: Mapping[Any, Key]) -> None:
        """Give some entries new keys, all at once, replacing any other entry that has one."""
        for key in new_keys.values():
            if key in self._numbers and key not in new_keys:
                self.remove(key)
        self._set_keys([new_keys.get(key, key) for key in self.keys])

    def _set_keys(self, keys: list[Key]) -> None:
        self.keys = keys
        self._numbers = {key: number for number, key in enumerate(keys)}
        self._uncomposed: dict[str, list[str]] = {}  # By their composed spelling.
        for key in keys:
            self._note_spelling(key)

    def _note_spelling(self, key: Key) -> None:
        if isinstance(key, str) and not key.isascii() and composed(key) != key:
            self._uncomposed.setdefault(composed(key), []).append(key)


def held_back(entries: Iterable[tuple[Key, Array]], template: Array) -> Iterator[tuple[Key, Array]]:
    """The same entries, all made before this returns, so that an error comes before any is used."""
    keys, rows = [], Pages(template)
    for key, row in entries:
        keys.append(key)
        rows.extend(row[None])
    return zip(keys, rows.drain(), strict=True)
