"""Whether a window can open here. Without this check Qt would abort, with advice to reinstall."""

import ctypes
import os
import sys

from workbench.errors import WorkbenchError
from workbench.language import _

# What Qt's wheels leave to a Linux system, with the Debian package of each.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libfontconfig.so.1": "libfontconfig1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libxkbcommon.so.0": "libxkbcommon0",
}
X11_LIBRARIES = {
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
}


def missing_packages(with_x11: bool) -> list[str]:
    if sys.platform != "linux":
        return []
    libraries = QT_LIBRARIES | (X11_LIBRARIES if with_x11 else {})
    return [package for library, package in libraries.items() if not _loads(library)]


def check_screen() -> None:
    platform = os.environ.get("QT_QPA_PLATFORM") or (
        "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    )
    if sys.platform == "linux" and platform == "xcb" and not os.environ.get("DISPLAY"):
        raise WorkbenchError(
            _("There is no screen for the window. For the commands that need none, see workbench --help.")
        )
    if missing := missing_packages(with_x11=platform == "xcb"):
        message = _("The window needs system libraries that are missing. On Debian or Ubuntu, run: {command}")
        raise WorkbenchError(message.format(command=f"sudo apt-get install {' '.join(missing)}"))


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
