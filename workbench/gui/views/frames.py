"""The look of a scrolling view's edges."""

from PySide6.QtWidgets import QAbstractButton, QAbstractScrollArea, QFrame

# A translucent grey suits light and dark alike.
_SLIM = """
QScrollBar { background: transparent; border: none; }
QScrollBar:vertical { width: 11px; }
QScrollBar:horizontal { height: 11px; }
QScrollBar::handle { background: rgba(128, 138, 152, 120); border-radius: 3px; margin: 2px; }
QScrollBar::handle:vertical { min-height: 28px; }
QScrollBar::handle:horizontal { min-width: 28px; }
QScrollBar::handle:hover { background: rgba(128, 138, 152, 210); }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
"""


def trim(area: QAbstractScrollArea) -> None:
    """No frame, a flat corner and slim scroll bars, since docks are small."""
    area.setFrameShape(QFrame.Shape.NoFrame)
    for bar in (area.horizontalScrollBar(), area.verticalScrollBar()):
        bar.setStyleSheet(_SLIM)
    for corner in area.findChildren(QAbstractButton):
        corner.setStyleSheet("QTableCornerButton::section { background: transparent; border: none; }")
