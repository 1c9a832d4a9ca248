"""What PyInstaller would collect, but the bundle does without."""

import re
from pathlib import PurePath

# readline and gdbm are GPL. The rest is optional for the libraries that name it.
EXCLUDED_MODULES = [
    *("readline", "_gdbm", "_dbm", "dbm", "curses", "_curses", "tkinter", "_tkinter"),
    *("dask", "distributed", "PIL", "pip", "setuptools", "pkg_resources", "pytest", "PyInstaller"),
    *("pyarrow.flight", "pyarrow.substrait", "pyarrow.tests", "pyqtgraph.examples", "pyqtgraph.opengl"),
    *("PySide6.QtNetwork", "numba.np.ufunc.tbbpool", "numba.np.ufunc.omppool"),
]

_UNUSED = re.compile(
    r"plugins/(egldeviceintegrations|generic|networkinformation|tls|wayland-graphics-integration-server)/"
    r"|plugins/.*q(tvirtualkeyboard|pdf|gtk3|eglfs|linuxfb|minimalegl|vkkhrdisplay|vnc|tiff|webp)"
    r"|Qt6?(Qml|Quick|Pdf|VirtualKeyboard|EglF[sS])"
    r"|pyarrow/(include|src|tests)/"
)
# Linux systems often lack these, and they do not depend on the system's drivers or settings.
_CARRIED = re.compile(
    r"lib(python|ssl|crypto|ffi|bz2|lzma|sqlite3|xcb-(cursor|icccm|image|keysyms|render-util|util))[\d.]*\.so"
)


def is_wanted(name: str) -> bool:
    return not _UNUSED.search(PurePath(name).as_posix())


def is_left_to_linux(name: str, source: str) -> bool:
    """A copy of the system's C++, graphics or font libraries would clash with a newer system's drivers."""
    is_system = len(PurePath(name).parts) == 1 and "site-packages" not in PurePath(source).parts
    return is_system and not _CARRIED.match(name)
