"""Vector icons, drawn in the colour of the moment at any scale."""

from collections.abc import Callable
from functools import cache

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QIconEngine, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer

from workbench.resources import resource

Draw = Callable[[QPainter, QRectF, QIcon.Mode], None]


_FOLDER = resource("icons")


@cache
def has_glyph(name: str) -> bool:
    return (_FOLDER / f"{name}.svg").is_file()


@cache
def _renderer(name: str, colour: str) -> QSvgRenderer:
    source = (_FOLDER / f"{name}.svg").read_text("utf-8")
    return QSvgRenderer(source.replace("currentColor", colour).encode())


def draw_glyph(painter: QPainter, name: str, box: QRectF, colour: QColor) -> None:
    _renderer(name, colour.name()).render(painter, box)


class _Engine(QIconEngine):
    def __init__(self, draw: Draw) -> None:
        super().__init__()
        self._draw = draw

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        side = min(rect.width(), rect.height())
        box = QRectF(0, 0, side, side)
        box.moveCenter(QRectF(rect).center())
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._draw(painter, box, mode)
        painter.restore()

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        picture = QPixmap(size)
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            self.paint(painter, picture.rect(), mode, state)
        return picture

    def clone(self) -> QIconEngine:
        return _Engine(self._draw)


def drawn_icon(draw: Draw) -> QIcon:
    return QIcon(_Engine(draw))


@cache
def icon(name: str, colour: str = "") -> QIcon:
    """The icon of `resources/icons/<name>.svg`, in the text's colour unless given another."""

    def draw(painter: QPainter, box: QRectF, mode: QIcon.Mode) -> None:
        ink = QGuiApplication.palette().color(QPalette.ColorRole.WindowText)
        if mode is QIcon.Mode.Disabled:
            painter.setOpacity(0.3)
        elif colour:
            ink = QColor(colour)
        draw_glyph(painter, name, box, ink)

    return drawn_icon(draw)
