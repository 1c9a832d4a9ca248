"""The window's colours: light or dark as the system has it, and one colour for each class."""

from dataclasses import dataclass, replace
from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from workbench.reporting.colors import class_hex

_NUMBER_COLORS = ("#5560d0", "#22a69a", "#ecb71f")


@dataclass(frozen=True)
class Colors:
    dark: bool
    window: QColor
    canvas: QColor
    """Behind drawings."""
    surface: QColor
    """Boxes, lists and text fields."""
    stripe: QColor
    border: QColor
    line: QColor
    """Links and branches."""
    text: QColor
    muted: QColor
    accent: QColor
    good: QColor
    warning: QColor
    error: QColor


def _colors(dark: bool, **names: str) -> Colors:
    return Colors(dark, **{role: QColor(name) for role, name in names.items()})


LIGHT = _colors(
    False,
    window="#f1f3f6",
    canvas="#fafbfc",
    surface="#ffffff",
    stripe="#f5f7f9",
    border="#d0d6de",
    line="#a9b3c0",
    text="#1c2430",
    muted="#626d7c",
    accent="#2563d9",
    good="#0b7d5b",
    warning="#9a6200",
    error="#c4372b",
)
DARK = _colors(
    True,
    window="#262a31",
    canvas="#191c21",
    surface="#21252b",
    stripe="#272c33",
    border="#414853",
    line="#5d6775",
    text="#e4e8ee",
    muted="#9aa5b4",
    accent="#6aa5ff",
    good="#4cc9a0",
    warning="#e8b04c",
    error="#ff8577",
)
PAPER = replace(LIGHT, canvas=LIGHT.surface)
"""For pictures that leave the window."""


def colors() -> Colors:
    """Ask when painting, not once: every widget is repainted when the system switches."""
    return DARK if QGuiApplication.palette().window().color().lightness() < 128 else LIGHT


@cache
def class_color(position: int) -> QColor:
    """The colour of the class at this position in its field's values, in light and dark alike."""
    return QColor(class_hex(position))


def number_color(share: float) -> QColor:
    """For a number at this share of its range. Higher is also lighter, for colour-blind readers."""
    low, middle, high = map(QColor, _NUMBER_COLORS)
    return blend(low, middle, 2 * share) if share < 0.5 else blend(middle, high, 2 * share - 1)


def blend(base: QColor, tint: QColor, amount: float) -> QColor:
    """`base` moved towards `tint` by an amount from 0 to 1."""
    return QColor(
        round(base.red() + (tint.red() - base.red()) * amount),
        round(base.green() + (tint.green() - base.green()) * amount),
        round(base.blue() + (tint.blue() - base.blue()) * amount),
    )


def follow_system(app: QApplication) -> None:
    """Dress the application now, and again whenever the system turns light or dark."""
    hints = app.styleHints()

    def match(scheme: Qt.ColorScheme) -> None:
        apply(DARK if scheme == Qt.ColorScheme.Dark else LIGHT)

    app.setStyle("Fusion")
    match(hints.colorScheme())
    hints.colorSchemeChanged.connect(match)


def apply(chosen: Colors) -> None:
    role = QPalette.ColorRole
    button = blend(chosen.window, chosen.text, 0.06) if chosen.dark else chosen.canvas
    palette = QPalette(button, chosen.window)
    for name, color in {
        role.Base: chosen.surface,
        role.AlternateBase: chosen.stripe,
        role.ToolTipBase: chosen.surface,
        role.ToolTipText: chosen.text,
        role.PlaceholderText: chosen.muted,
        role.Mid: chosen.border,
        role.Highlight: chosen.accent,
        role.HighlightedText: chosen.canvas,
        role.Accent: chosen.accent,
        role.Link: chosen.accent,
    }.items():
        palette.setColor(name, color)
    for name in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(name, chosen.text)
        palette.setColor(QPalette.ColorGroup.Disabled, name, blend(chosen.window, chosen.text, 0.4))
    QApplication.setPalette(palette)
