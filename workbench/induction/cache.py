"""Where compiled kernels are kept."""

import os
from functools import cache
from hashlib import sha256
from pathlib import Path

from platformdirs import user_cache_path


def kernel_sources() -> list[Path]:
    """Every file that a kernel, or a function or constant compiled into one, may stand in."""
    package = Path(__file__).parents[1]
    return sorted(
        path for part in ("induction", "cluster/growing") for path in (package / part).rglob("*.py")
    )


@cache
def cache_folder() -> Path:
    # Numba notices only edits to a kernel's own file, so the folder is named after all of them.
    sources = b"".join(path.read_bytes() for path in kernel_sources())
    home = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("tree-workbench", appauthor=False)
    return Path(home, "kernels", sha256(sources).hexdigest()[:16])
