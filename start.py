"""Sets Tree Workbench up in .venv, beside this file, and starts it. Needs only Python.

python start.py demo     open the window with the Students stream
python start.py test     run the tests, without a screen; further words go to pytest
python start.py setup    only set up, with the test and lint tools
"""

import hashlib
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
EXTRAS = {"demo": [], "test": ["test"], "setup": ["test", "lint"]}
OLDEST_PYTHON = (3, 11)


def main(words):
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"Tree Workbench needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    if not words or words[0] not in EXTRAS:
        sys.exit(__doc__)
    command, rest = words[0], words[1:]
    install_system_packages(with_x11=command == "demo")
    install(EXTRAS[command])
    if command == "demo":
        return subprocess.call([PYTHON, "-m", "workbench", "--demo"], cwd=ROOT)
    if command == "test":
        return subprocess.call([PYTHON, "-m", "pytest", *rest], cwd=ROOT)
    return 0


def install_system_packages(with_x11):
    """Windows and macOS need none. A bare Linux lacks libraries that Qt loads, and Debian splits off venv."""
    from workbench.screen import missing_packages

    packages = missing_packages(with_x11)
    if sys.platform == "linux" and not PYTHON.exists() and not find_spec("ensurepip"):
        packages.append(f"python3.{sys.version_info.minor}-venv")
    if not packages:
        return
    names = " ".join(packages)
    if not shutil.which("apt-get"):
        sys.exit(f"Install your system's equivalents of these Debian packages, then try again: {names}")
    print(f"These system packages are needed: {names}", flush=True)
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    if sudo and not (shutil.which("sudo") and agrees("Install them with sudo apt-get?")):
        sys.exit(f"Run this, then try again: sudo apt-get install {names}")
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    subprocess.call([*apt, "update"])  # one dead source must not stop the rest
    step([*apt, "install", "-y", "--no-install-recommends", *packages], "apt-get could not install them")


def agrees(question):
    return sys.stdin.isatty() and input(f"{question} [Y/n] ").strip().lower() in ("", "y", "yes")


def install(extras):
    """Does nothing if as much was installed before, from the same place."""
    lists = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    digest = hashlib.sha256(lists + os.fsencode(ROOT)).hexdigest()
    stamp = VENV / "installed.txt"
    installed = stamp.read_text() if PYTHON.exists() and stamp.exists() else ""
    if digest in installed and all(extra in installed for extra in extras):
        return
    print(f"Setting up in {VENV}. The first time takes a few minutes.", flush=True)
    if not PYTHON.exists() or not list(PYTHON.parent.glob("pip*")):
        step([sys.executable, "-m", "venv", VENV], "Python could not make the environment")
    pip = [PYTHON, "-m", "pip", "install", "--disable-pip-version-check"]
    project = f".[{','.join(extras)}]" if extras else "."
    step([*pip, "-c", "constraints.txt", "-e", project], "pip could not install the libraries")
    stamp.write_text(" ".join([digest, *extras]))


def step(command, failure):
    if subprocess.call(command, cwd=ROOT):
        sys.exit(f"{failure}. The reason is above; mend it and run the same command again.")


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
