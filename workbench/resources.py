"""The files that ship with the program: icons, samples and translations."""

import os
from importlib.resources import files
from pathlib import Path


def resource(*parts: str) -> Path:
    """A checkout serves its own folder, since an editable install holds only a copy that goes stale."""
    checkout = Path(__file__).resolve().parent.parent
    if (checkout / "pyproject.toml").is_file() and (checkout / "resources").is_dir():
        return checkout.joinpath("resources", *parts)
    return Path(str(files("workbench_resources").joinpath("samples"))).parent.joinpath(*parts)


def is_shipped(path: Path) -> bool:
    return path.resolve().is_relative_to(resource().resolve())


def working_folder() -> Path:
    """For files that have no place yet: the current folder, unless it is the program's or is read-only."""
    folder = Path.cwd()
    return Path.home() if is_shipped(folder) or not os.access(folder, os.W_OK) else folder
