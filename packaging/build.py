"""Build dist/tree-workbench, a folder that runs without Python. See docs/bundle.md."""

import os
import subprocess
import sys
import venv
from hashlib import sha256
from pathlib import Path

from launcher import PROCESSOR, REHEARSE_OPTION

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
BUILD, BUNDLE = ROOT / "build", ROOT / "dist" / "tree-workbench"
_SUFFIX = ".exe" if os.name == "nt" else ""


def main() -> None:
    python = _environment()
    kernels = _kernel_folder()
    os.environ["PYTHONPATH"] = str(ROOT)
    _step("Compiling the kernels", python, HERE / "launcher.py", REHEARSE_OPTION, NUMBA_CACHE_DIR=kernels)
    _step("Drawing the icon", python, HERE / "icon.py", BUILD / "icon.png")
    places = "--workpath", BUILD / "pyinstaller", "--distpath", BUNDLE.parent
    freeze = python, "-m", "PyInstaller", "--noconfirm", "--log-level=WARN", *places, HERE / "bundle.spec"
    _step("Collecting the bundle", *freeze, BUNDLE_KERNELS=kernels)
    _step("Checking that the bundle compiles nothing", BUNDLE / f"workbench{_SUFFIX}", REHEARSE_OPTION)
    print(f"Built {BUNDLE}")


def _environment() -> Path:
    """One of its own, so that nothing else that is installed can slip into the bundle."""
    python = BUILD / "venv" / ("Scripts" if os.name == "nt" else "bin") / f"python{_SUFFIX}"
    if not python.exists():
        venv.create(BUILD / "venv", with_pip=True, symlinks=os.name != "nt")
    wanted = f"{ROOT}[bundle]", "--constraint", "constraints.txt"
    _step("Installing the libraries", python, "-m", "pip", "install", "--quiet", *wanted)
    return python


def _kernel_folder() -> Path:
    """Named after all that the kernels depend on, so that the next build can use them again."""
    sources = [ROOT / "constraints.txt", *sorted((ROOT / "workbench" / "induction").rglob("*.py"))]
    digest = sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]
    return BUILD / "kernels" / f"{PROCESSOR}-{digest}"


def _step(doing: str, *command: str | Path, **variables: Path) -> None:
    print(f"{doing}...", flush=True)
    environment = os.environ | {name: str(path) for name, path in variables.items()}
    if subprocess.run(command, cwd=ROOT, env=environment).returncode:
        sys.exit(f"{doing} failed.")


if __name__ == "__main__":
    main()
