"""Methods stored by earlier releases, brought up to today's format with their answers unchanged."""

from typing import Any

# For each type, the fields that format 2 adds, with the values that mean what format 1 did.
ADDED_IN_FORMAT_2: dict[str, dict[str, Any]] = {
    "Method": {"trim": False, "draft": False},
    "MtpMst": {"all_sizes": False},
    "DenseMst": {"soft": 0, "longest": None},
}


def migrated(method: Any, stored_format: int) -> Any:
    """The JSON of a method from a file of any format, as today's format would hold it."""
    return _with_fields(method, ADDED_IN_FORMAT_2) if stored_format == 1 else method


def _with_fields(value: Any, added: dict[str, dict[str, Any]]) -> Any:
    if isinstance(value, list):
        return [_with_fields(item, added) for item in value]
    if not isinstance(value, dict):
        return value
    own = {name: _with_fields(item, added) for name, item in value.items()}
    return added.get(value["type"], {}) | own
