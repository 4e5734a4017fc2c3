"""Every accuracy figure in the manual: ``python -m tools.reproduce DATA``."""
