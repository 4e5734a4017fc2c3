"""Everything that touches the disk: image files, folders of them, and stored models."""

import os

Path = str | os.PathLike[str]
