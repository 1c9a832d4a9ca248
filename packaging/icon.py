"""Write the program's icon as a PNG file, from which PyInstaller makes each system's own format."""

import sys

from PySide6.QtCore import QSize
from PySide6.QtGui import QGuiApplication, QImageReader

from workbench.resources import resource

if __name__ == "__main__":
    app = QGuiApplication(["icon", "-platform", "offscreen"])
    reader = QImageReader(str(resource("icons", "workbench.svg")))
    reader.setScaledSize(QSize(1024, 1024))
    sys.exit(not reader.read().save(sys.argv[1]))
