"""Which part of an arrangement a view shows, and how large."""

from PySide6.QtCore import QObject, QPointF, QRectF, QSizeF, Signal
from PySide6.QtGui import QTransform
from PySide6.QtWidgets import QWidget

from workbench.gui.views.tree.arrangement import Arrangement
from workbench.gui.views.tree.painter import SKETCH_SCALE

_CLOSEST = 3.0
_CLOSEST_FIT = 1.15
_SKETCH_FILL = 0.94


class Camera(QObject):
    moved = Signal()

    def __init__(self, view: QWidget) -> None:
        super().__init__(view)
        self._view = view
        self.zoom = 1.0
        self.extent = QSizeF(1, 1)
        self._offset = QPointF()

    @property
    def transform(self) -> QTransform:
        across, down = self._scales()
        return QTransform(across, 0, 0, down, self._offset.x(), self._offset.y())

    @property
    def seen(self) -> QRectF:
        return self.transform.inverted()[0].mapRect(self._frame)

    @property
    def _frame(self) -> QRectF:
        return QRectF(0, 0, max(self._view.width(), 1), max(self._view.height(), 1))

    def _fitting(self) -> tuple[float, float]:
        return self._frame.width() / self.extent.width(), self._frame.height() / self.extent.height()

    def _scales(self) -> tuple[float, float]:
        """From afar, a direction stops shrinking once it fits; otherwise a wide tree would be a thin line."""
        across, down = (max(self.zoom, min(fit * _SKETCH_FILL, SKETCH_SCALE)) for fit in self._fitting())
        return across, down

    def set_extent(self, arrangement: Arrangement) -> None:
        self.extent = QSizeF(arrangement.width, arrangement.height)

    def fit(self, arrangement: Arrangement) -> None:
        self.set_extent(arrangement)
        self.zoom = min(*self._fitting(), _CLOSEST_FIT)
        self.center_on(QPointF(arrangement.width / 2, arrangement.height / 2))

    def zoom_by(self, factor: float, around: QPointF | None = None) -> None:
        around = self._frame.center() if around is None else around
        spot = self.transform.inverted()[0].map(around)
        farthest = min(min(self._fitting()) * 0.8, 0.5, self.zoom)
        self.zoom = min(max(self.zoom * factor, farthest), _CLOSEST)
        self.pin(spot, around)

    def center_on(self, spot: QPointF) -> None:
        self.pin(spot, self._frame.center())

    def pin(self, spot: QPointF, on_screen: QPointF) -> None:
        self.pan(on_screen - self.transform.map(spot))

    def bring_in(self, box: QRectF) -> None:
        """Pan as little as shows this box with its labels, and leave no needless blank around the tree."""
        frame, view = self._frame, self.transform
        wanted = view.mapRect(box.adjusted(-12, -26, 12, 22))
        whole = view.mapRect(QRectF(QPointF(), self.extent))
        across = _nudge((wanted.left(), wanted.right()), (whole.left(), whole.right()), frame.width())
        down = _nudge((wanted.top(), wanted.bottom()), (whole.top(), whole.bottom()), frame.height())
        self.pan(QPointF(across, down))

    def pan(self, by: QPointF) -> None:
        """The tree never leaves the middle of the view, so it cannot be lost."""
        across, down = self._scales()
        middle, offset = self._frame.center(), self._offset + by
        slack = middle * 0.6
        self._offset = QPointF(
            min(
                max(offset.x(), middle.x() - slack.x() - self.extent.width() * across), middle.x() + slack.x()
            ),
            min(
                max(offset.y(), middle.y() - slack.y() - self.extent.height() * down), middle.y() + slack.y()
            ),
        )
        self.moved.emit()


def _nudge(wanted: tuple[float, float], whole: tuple[float, float], room: float) -> float:
    if whole[1] - whole[0] <= room:
        wanted = whole
    if wanted[1] - wanted[0] > room:
        return (room - wanted[0] - wanted[1]) / 2
    shift = min(max(0, -wanted[0]), room - wanted[1])
    return shift if wanted is whole else min(max(shift, room - whole[1]), -whole[0])
