"""What stands in the tree's dock for a model that is not a tree."""

import re
from dataclasses import replace
from html import escape

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QTextEdit, QWidget

from workbench.gui import theme
from workbench.gui.views.drawing import SMALL, font
from workbench.gui.views.frames import trim
from workbench.gui.views.models.network import NetworkPage
from workbench.gui.views.output.report import ReportPanel
from workbench.gui.views.picture import picture_kinds
from workbench.gui.views.selection import Selection
from workbench.gui.views.strips import Strip, plain_label, tool_button
from workbench.gui.views.tree.importance import Importance
from workbench.gui.widgets import tooltip
from workbench.language import _
from workbench.models.model import Model
from workbench.reporting.models.bayes import Network
from workbench.reporting.models.sections import Equations
from workbench.reporting.report import Column, Report, Section, Sheet

_MOST_NOTE_LINES = 5
_EQUATION_STYLE = "margin: 0 0 10px 0; font-size: 14px"
# Chinese, Japanese and Korean may break between any two characters.
_BESIDE_CHINESE = re.compile(r"(?<=[\u2e80-\uffef])(?=\S)|(?<=\S)(?=[\u2e80-\uffef])")


class _Ranking(Section):
    """Of the inputs, by importance."""


def _unbroken(equation: str) -> str:
    """Lets a line end only before a term's sign."""
    joined = re.sub(r" (?![+−] )", "\xa0", equation)
    return _BESIDE_CHINESE.sub("\N{WORD JOINER}", joined)


class _EquationText(QTextEdit):
    def createMimeDataFromSelection(self) -> QMimeData:
        """Without the invisible joiners, which would spoil a field's name wherever it is pasted."""
        copied = QMimeData()
        copied.setText(self.textCursor().selection().toPlainText().replace("\N{WORD JOINER}", ""))
        return copied


class ModelPanel(ReportPanel):
    def __init__(self, selection: Selection) -> None:
        super().__init__(selection)
        self.text = _EquationText(readOnly=True)
        trim(self.text)
        self.text.setFont(font())
        self.text.document().setDocumentMargin(10)
        self.text.setAccessibleName(_("Equation"))
        self.network, self.importance = NetworkPage(), Importance()
        self.importance.hint = _("How far the predictions move when this field's values are shuffled.")
        for page in (self.text, self.network, self.importance):
            self._stack.addWidget(page)
        self._copy_text = self.action("copy", _("Copy Text"), self._copy_equations)
        self._export_network = self.action("image", _("Export Network as Picture…"), self._save_network)
        for action in (self._copy_text, self._export_network):
            self._buttons[action] = tool_button(action)
            self.tools.row.addWidget(self._buttons[action])
        self._model_notes: tuple[str, ...] = ()
        self.remarks = plain_label()
        self.remarks.setFont(font(SMALL))
        self.remarks.setWordWrap(True)
        self.remarks.setMaximumHeight(_MOST_NOTE_LINES * self.remarks.fontMetrics().lineSpacing())
        self.remarks.setAlignment(self.notes.alignment())
        self._notice = Strip(lambda colors: theme.blend(colors.surface, colors.warning, 0.1), at_foot=True)
        self._notice.row.addWidget(self.remarks, 1)
        self.body.addWidget(self._notice)

    def show_model(self, model: Model | None, report: Report | None) -> None:
        self.importance.set_model(model)
        notes = self._model_notes = model.notes if model else ()
        self.remarks.setText("  ".join(notes))
        self.remarks.setToolTip(tooltip(*notes))
        if model and report and len(model.inputs) > 1:
            names, shares = zip(*self.importance.shares, strict=True)
            sheet = Sheet((Column(_("Field"), names, "text"), Column(_("Importance"), shares, "percent")))
            ranking = _Ranking(_("Importance"), sheet=sheet, notes=(self.importance.hint,))
            report = replace(report, sections=(*report.sections, ranking))
        self.show_report(report, f"{model.name}: {model.summary()}" if model else "")

    def _show_section(self) -> None:
        super()._show_section()
        section = self.section if self.report else None
        self._notice.setVisible(bool(self._model_notes))
        if isinstance(section, Equations):
            self._write(section)
            self._turn_to(self.text, self._copy_text)
            self._foot.hide()
        elif isinstance(section, Network):
            self.network.show_network(section)
            self._turn_to(self.network, self._export_network)
            self._foot.hide()
        elif isinstance(section, _Ranking):
            self._stack.setCurrentWidget(self.importance)

    def _turn_to(self, page: QWidget, own_action: QAction) -> None:
        self._stack.setCurrentWidget(page)
        self.copy_action = self._copy_text if page is self.text else None
        for action, button in self._buttons.items():
            action.setVisible(action is own_action)
            button.setVisible(action is own_action)

    def _write(self, section: Equations) -> None:
        equations, others = section.notes[: section.count], section.notes[section.count :]
        in_full = self._model_notes if len(self._model_notes) > 1 else ()  # the strip below has room for one
        paragraphs = [(_EQUATION_STYLE, _unbroken(text)) for text in equations]
        paragraphs += [("margin: 4px 0", text) for text in (*others, *in_full)]
        self.text.setHtml("".join(f'<p style="{style}">{escape(text)}</p>' for style, text in paragraphs))

    def _copy_equations(self) -> None:
        QApplication.clipboard().setText("\n".join(self.section.notes))
        self.message.emit(_("Copied the equation."))

    def _save_network(self) -> None:
        if picture := self.network.diagram.picture:
            self.save_as(_("Export Network"), _("network"), picture_kinds(), picture.save)
