"""Where compiled kernels are kept."""

import os
from functools import cache
from hashlib import sha256
from pathlib import Path

from platformdirs import user_cache_path


@cache
def cache_folder() -> Path:
    # Numba notices only edits to a kernel's own file, so the folder is named after all of them.
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    home = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("tree-workbench", appauthor=False)
    return Path(home, "kernels", sha256(sources).hexdigest()[:16])
