"""Each kind of node's badge: Clementine's shape, its palette tab's colour and a glyph."""

from functools import cache
from math import cos, pi, sin

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QLinearGradient, QPainter, QPainterPath

from workbench.gui import theme
from workbench.gui.icons import draw_glyph, drawn_icon, has_glyph
from workbench.nodes.nugget import NuggetNode
from workbench.stream.node import Node, Palette

RADIUS = 25.0

_LONGEST_LETTERING = 5
_GOLD = "#d9a013"
# Colour, number of corners (0 is a circle), and the glyph of a node that has none under its own key.
_LOOKS = {
    Palette.SOURCES: ("#1e9e6a", 0, "data"),
    Palette.RECORD_OPS: ("#1596b3", 6, "table"),
    Palette.FIELD_OPS: ("#3576e0", 6, "settings"),
    Palette.GRAPHS: ("#d4568f", 3, "image"),
    Palette.MODELING: ("#8257d9", 5, "tree"),
    Palette.OUTPUT: ("#e07a2b", 4, "table"),
    Palette.EXPORT: ("#66788f", 4, "export"),
}
# The distance of the corners from the centre, in radii, and the direction of the first.
_POLYGONS = {3: (1.36, -pi / 2), 4: (1.29, pi / 4), 5: (1.12, -pi / 2), 6: (1.09, 0.0)}
_GEM = ((-0.62, -0.84), (0.62, -0.84), (1.12, -0.2), (0.0, 1.1), (-1.12, -0.2))


def colour_of(kind: type[Node]) -> QColor:
    return QColor(_GOLD if issubclass(kind, NuggetNode) else _LOOKS[kind.palette][0])


@cache
def outline(kind: type[Node]) -> QPainterPath:
    """Centred on the origin."""
    if issubclass(kind, NuggetNode):
        return _rounded([QPointF(x, y) * RADIUS for x, y in _GEM])
    corners = _LOOKS[kind.palette][1]
    if not corners:
        circle = QPainterPath()
        circle.addEllipse(QPointF(), RADIUS, RADIUS)
        return circle
    reach, first = _POLYGONS[corners]
    angles = [first + 2 * pi * corner / corners for corner in range(corners)]
    path = _rounded([QPointF(cos(angle), sin(angle)) * reach * RADIUS for angle in angles])
    return path.translated(0, -path.boundingRect().center().y())


def draw_badge(painter: QPainter, kind: type[Node], colour: QColor | None = None, learner: str = "") -> None:
    """`learner` is the key of the one that built a nugget's model."""
    colour = colour or colour_of(kind)
    shade = QLinearGradient(0, -RADIUS, 0, RADIUS)
    shade.setColorAt(0, theme.blend(colour, QColor("white"), 0.16))
    shade.setColorAt(1, colour)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(shade)
    painter.drawPath(outline(kind))
    _colour, corners, glyph = _LOOKS[kind.palette]
    drop = {3: 7, 5: 1}.get(corners, 0)
    if issubclass(kind, NuggetNode):
        glyph, drop = learner if has_glyph(learner) else "tree", -4
    elif has_glyph(kind.key):
        glyph = kind.key
    elif kind.palette is Palette.MODELING and len(kind.title) <= _LONGEST_LETTERING:
        _letter(painter, kind.title)
        return
    draw_glyph(painter, glyph, QRectF(-13, -13 + drop, 26, 26), QColor("white"))


def learner_of(node: Node) -> str:
    return node.model.learner.key if isinstance(node, NuggetNode) else ""


def _letter(painter: QPainter, text: str) -> None:
    """Learners all grow trees, so their names tell them apart."""
    font = painter.font()
    font.setPixelSize(11)
    font.setBold(True)
    painter.save()
    painter.setFont(font)
    painter.setPen(QColor("white"))
    painter.drawText(QRectF(-RADIUS, 5, 2 * RADIUS, 16), Qt.AlignmentFlag.AlignCenter, text)
    painter.restore()
    draw_glyph(painter, "tree", QRectF(-10, -15, 20, 20), QColor("white"))


@cache
def node_icon(kind: type[Node], learner: str = "") -> QIcon:
    def draw(painter: QPainter, box: QRectF, _mode: QIcon.Mode) -> None:
        scale = box.width() / (2.25 * RADIUS)
        painter.translate(box.center())
        painter.scale(scale, scale)
        draw_badge(painter, kind, learner=learner)

    return drawn_icon(draw)


def _rounded(corners: list[QPointF]) -> QPainterPath:
    def near(corner: QPointF, neighbour: QPointF) -> QPointF:
        side = QLineF(corner, neighbour)
        return side.pointAt(6 / side.length())

    path = QPainterPath(near(corners[-1], corners[0]))
    for position, corner in enumerate(corners):
        path.lineTo(near(corner, corners[position - 1]))
        path.quadTo(corner, near(corner, corners[(position + 1) % len(corners)]))
    path.closeSubpath()
    return path
