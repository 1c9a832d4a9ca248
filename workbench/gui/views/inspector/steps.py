"""A calculation, written out."""

from collections.abc import Sequence
from html import escape

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QTextBrowser

from workbench.gui import theme
from workbench.gui.views.drawing import font
from workbench.gui.views.frames import trim
from workbench.gui.views.rows import picked_fill
from workbench.models.inspection.working import Equation, Step

_LONGEST_NAME = 44


class StepsView(QTextBrowser):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.steps: Sequence[Step] = ()
        self._is_numbered = False
        trim(self)
        self.setOpenLinks(False)
        self.setAccessibleName(name)
        self.setFont(font(13))
        self.document().setDocumentMargin(10)

    def show_steps(self, steps: Sequence[Step], numbered: bool = False) -> None:
        self.steps, self._is_numbered = steps, numbered
        self.setHtml("".join(_step(step, at, numbered) for at, step in enumerate(steps, 1)))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.steps:
            self.show_steps(self.steps, self._is_numbered)
        super().changeEvent(event)


def _step(step: Step, number: int, numbered: bool) -> str:
    colors = theme.colors()
    title = escape(f"{number}. {step.title}" if numbered else step.title)
    parts = [
        f"<p style='margin:{11 * (number > 1)}px 0 3px 0; color:{colors.accent.name()}'><b>{title}</b></p>"
    ]
    if step.text:
        parts.append(f"<p style='margin:0 0 4px 14px'>{escape(step.text)}</p>")
    if step.table:
        rows = "".join(_row(cells, at == 0, at == step.marked) for at, cells in enumerate(step.table))
        parts.append(f"<table cellspacing=0 cellpadding=2 style='margin:0 0 4px 12px'>{rows}</table>")
    if step.equations:
        rows = "".join(map(_equation, step.equations))
        parts.append(f"<table cellspacing=0 cellpadding=2 style='margin-left:12px'>{rows}</table>")
    return "".join(parts)


def _row(cells: Sequence[str], is_heading: bool, is_marked: bool) -> str:
    colors = theme.colors()
    style = f"color:{colors.muted.name()}; border-bottom:1px solid {colors.border.name()}" * is_heading
    style += f"background:{picked_fill().name()}; font-weight:600" * is_marked
    first, *others = cells
    figures = "".join(
        f"<td align=right style='padding-left:16px; {style}'>{_short(cell)}</td>" for cell in others
    )
    return f"<tr><td style='{style}'>{_short(first)}</td>{figures}</tr>"


def _equation(equation: Equation) -> str:
    expression = f"{escape(equation.expression)} =&nbsp;" if equation.expression else ""
    return (
        f"<tr><td style='white-space:nowrap'>{_short(equation.name)}</td><td>&nbsp;=&nbsp;</td>"
        f"<td>{expression}<b>{escape(equation.result)}</b></td></tr>"
    )


def _short(text: str) -> str:
    return escape(text if len(text) <= _LONGEST_NAME else f"{text[: _LONGEST_NAME - 9]}…{text[-8:]}")
