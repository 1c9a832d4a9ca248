"""The whole tree in a corner, whenever the diagram shows only part of it."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPixmap, QTransform
from PySide6.QtWidgets import QWidget

from workbench.gui import theme
from workbench.gui.views.drawing import draw_box
from workbench.gui.views.tree.arrangement import MARGIN, Arrangement
from workbench.gui.views.tree.camera import Camera
from workbench.gui.views.tree.painter import Marks, TreePainter
from workbench.language import _

_INSET = 5


class Minimap(QWidget):
    def __init__(self, view: QWidget, camera: Camera) -> None:
        super().__init__(view)
        self._view, self._camera = view, camera
        self._arrangement: Arrangement | None = None
        self._marks = Marks()
        self._sketch: QPixmap | None = None
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setToolTip(_("The whole tree. Click or drag to move there."))
        self.hide()

    def set_tree(self, arrangement: Arrangement | None, marks: Marks) -> None:
        self._arrangement, self._marks, self._sketch = arrangement, marks, None
        self.update()

    def follow(self) -> None:
        view, arrangement = self._view, self._arrangement
        drawn = QRectF(QPointF(), self._camera.extent).adjusted(MARGIN, MARGIN, -MARGIN, -MARGIN)
        width, height = (76, 110) if arrangement and arrangement.sideways else (136, 68)
        # The corner beside the root is the one that a tree leaves empty.
        left = 6 if arrangement and arrangement.sideways else view.width() - width - 6
        self.setGeometry(left, 6, width, height)
        self.setVisible(view.height() > 1.8 * height and not self._camera.seen.contains(drawn))
        self.update()

    @property
    def _transform(self) -> QTransform:
        extent = self._camera.extent
        across = (self.width() - 2 * _INSET) / extent.width()
        return QTransform(across, 0, 0, (self.height() - 2 * _INSET) / extent.height(), _INSET, _INSET)

    def changeEvent(self, event: QEvent) -> None:
        self._sketch = None

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._arrangement:
            return
        colors, frame = theme.colors(), self.rect().toRectF().adjusted(0.5, 0.5, -0.5, -0.5)
        if self._sketch is None:
            self._sketch = QPixmap(self.size() * self.devicePixelRatioF())
            self._sketch.setDevicePixelRatio(self.devicePixelRatioF())
            self._sketch.fill(Qt.GlobalColor.transparent)
            with QPainter(self._sketch) as painter:
                TreePainter(painter, self._arrangement, colors, self._marks).sketch(frame, self._transform)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            draw_box(painter, frame, 5, colors.surface, colors.border)
            painter.drawPixmap(0, 0, self._sketch)
            tint = QColor(colors.accent)
            tint.setAlpha(34)
            seen = self._transform.mapRect(self._camera.seen).adjusted(-1, -1, 1, 1)
            draw_box(painter, seen.intersected(frame.adjusted(1, 1, -1, -1)), 2, tint, colors.accent, 1.2)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._camera.center_on(self._transform.inverted()[0].map(event.position()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            self.mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)
