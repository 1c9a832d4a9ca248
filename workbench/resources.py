"""The files that ship with the program: icons, samples and translations."""

from importlib.resources import files
from pathlib import Path


def resource(*parts: str) -> Path:
    """A checkout serves its own folder, since an editable install holds only a copy that goes stale."""
    checkout = Path(__file__).resolve().parent.parent
    if (checkout / "pyproject.toml").is_file() and (checkout / "resources").is_dir():
        return checkout.joinpath("resources", *parts)
    return Path(str(files("workbench_resources").joinpath("samples"))).parent.joinpath(*parts)


def demo_stream() -> Path:
    return resource("samples", "Students.stream")
