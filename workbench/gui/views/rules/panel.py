"""The rules dock."""

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QMenu,
    QPushButton,
    QWidget,
    QWidgetAction,
)

from workbench.data.values import label
from workbench.export.plain import save_text
from workbench.export.text import rules_text
from workbench.gui import theme
from workbench.gui.views import wording
from workbench.gui.views.drawing import SMALL, chip_icon, font
from workbench.gui.views.panel import Panel, TrialPager
from workbench.gui.views.rules.cards import Cards
from workbench.gui.views.rules.sheet import RuleSheet, Wanted
from workbench.gui.views.selection import Selection
from workbench.gui.views.strips import Strip, plain_label, tool_button
from workbench.gui.views.subject import RulePick
from workbench.language import _


class RulesPanel(Panel):
    def __init__(self, selection: Selection) -> None:
        super().__init__(
            selection, "rules", _("Run a stream with a C5.0 or C&RT node to read its rules here.")
        )
        self.sheet: RuleSheet | None = None
        self.setMinimumWidth(280)
        self.cards = Cards()
        self.classes = QComboBox()
        self.classes.setMaximumWidth(130)
        self.classes.setAccessibleName(_("Class"))
        self.tools.row.addWidget(self.classes)
        self._search_box = self.add_search(_("Filter rules"))
        self.limits = Limits()
        self.limits_action = self.action("filter", _("Least Cover, Confidence and Lift"), lambda: None)
        self.limits_action.setMenu(self.limits.menu(self))
        self.copy_action: QAction = self.action("copy", _("Copy Rules"), self._copy)
        self.export_action = self.action("export", _("Export Rules as Text…"), self._export)
        for action in (self.limits_action, self.copy_action, self.export_action):
            self.tools.row.addWidget(tool_button(action))
        self.pager, self.status = TrialPager(self), plain_label()
        footer = Strip(at_foot=True)
        footer.setFont(font(SMALL))
        footer.row.addWidget(self.status, 1)
        footer.row.addWidget(self.pager)
        self.body.addWidget(self.cards, 1)
        self.body.addWidget(footer)
        header = self.cards.header
        for signal in (self.classes.activated, self._search_box.textChanged, header.sortIndicatorChanged):
            signal.connect(self._list)
        self.limits.changed.connect(self._list)
        self.cards.picked.connect(selection.pick)
        self.cards.menu_requested.connect(self._open_menu)
        selection.changed.connect(self._mark_pick)
        selection.focused.connect(self._mark_focus)
        self.set_sheet(None, has_model=False)

    def set_sheet(self, sheet: RuleSheet | None, has_model: bool) -> None:
        same_target = bool(self.sheet and sheet and self.sheet.facts.target == sheet.facts.target)
        self.sheet = None
        self.copier.cancel()
        self.cards.set_sheet(sheet)
        for action in (self.copy_action, self.export_action):
            action.setEnabled(sheet is not None)
        if not sheet:
            self.show_hint(_("This model has no rules.") if has_model else "")
            return
        target = sheet.facts.target
        if not same_target:
            self._search_box.clear()
            self.limits.reset()
            self.cards.header.unsort()
            self.classes.clear()
            self.classes.addItem(_("All classes"))
            for position, value in enumerate(target.values if target.is_categorical else ()):
                self.classes.addItem(chip_icon(theme.class_color(position)), label(value), position)
        self.classes.setVisible(target.is_categorical)
        self.limits.offer(target.is_categorical, len(sheet.figures) > 1)
        self.pager.set_subject(sheet.subject)
        self.sheet = sheet
        self.show_content()
        self._list()

    def _list(self) -> None:
        if not (sheet := self.sheet):
            return
        header = self.cards.header
        wanted = Wanted(
            self._search_box.text(),
            self.classes.currentData(),
            self.limits.least,
            self.limits.held_out.isChecked(),
            header.sortIndicatorSection(),
            header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder,
        )
        self.cards.list_rules(sheet.listed(wanted))
        shown, count = len(self.cards.listed), len(sheet.rules)
        status = wording.model_size_text(count, is_rule_set=True)
        if shown < count:
            status = _("{shown:,} of {count:,} rules pass the filter").format(shown=shown, count=count)
        if sheet.facts.model.is_rule_set:
            status += " · " + _("Default: {prediction}").format(prediction=sheet.default)
        if len(sheet.figures) == 1:
            status += " · " + _("training figures")
        self.status.setText(status)

    def _mark_pick(self) -> None:
        if isinstance(pick := self.selection.current, RulePick):
            self.cards.set_focus(None, pick.index)

    def _mark_focus(self) -> None:
        focus = self.selection.focus
        current = focus.pick.index if focus and isinstance(focus.pick, RulePick) else None
        self.cards.set_focus(focus, current)

    def _open_menu(self, at: QPoint, pick: RulePick | None) -> None:
        menu = self.selection.menu(self, pick, [])
        if pick and self.sheet:
            text = self.sheet.text(pick.index)
            menu.addAction(_("Copy This Rule"), lambda: QApplication.clipboard().setText(text))
        menu.addActions([self.copy_action, self.export_action])
        menu.popup(at)

    def _copy(self) -> None:
        if sheet := self.sheet:
            self.copy_out(lambda task: rules_text(sheet.facts.model, task), _("Copied the rules."))

    def _export(self) -> None:
        if self.sheet:
            model, kinds = self.sheet.facts.model, {".txt": _("Text")}
            name = _("{model} rules").format(model=model.name)
            self.save_as(
                _("Export Rules"), name, kinds, lambda to, task: save_text(rules_text(model, task), to)
            )


class Limits(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.cover = QDoubleSpinBox(decimals=0, maximum=1e9, singleStep=5)
        self.confidence = QDoubleSpinBox(decimals=0, maximum=100, singleStep=5, suffix="%")
        self.lift = QDoubleSpinBox(decimals=1, maximum=1e6, singleStep=0.5)
        self.held_out = QCheckBox(_("Filter and sort by the test figures"))
        reset = QPushButton(_("Reset"))
        self._form = QFormLayout(self)
        self._form.addRow(_("Least cover"), self.cover)
        self._form.addRow(_("Least confidence"), self.confidence)
        self._form.addRow(_("Least lift"), self.lift)
        self._form.addRow(self.held_out)
        self._form.addRow("", reset)
        for box in (self.cover, self.confidence, self.lift):
            box.valueChanged.connect(self.changed)
        self.held_out.toggled.connect(self.changed)
        reset.clicked.connect(self.reset)

    @property
    def least(self) -> tuple[float, ...]:
        return self.cover.value(), self.confidence.value() / 100, self.lift.value()

    def menu(self, parent: QWidget) -> QMenu:
        menu = QMenu(parent)
        holder = QWidgetAction(menu)
        holder.setDefaultWidget(self)
        menu.addAction(holder)
        return menu

    def offer(self, has_classes: bool, has_held_out: bool) -> None:
        self.confidence.setEnabled(has_classes)
        self.lift.setEnabled(has_classes)
        self.held_out.setEnabled(has_held_out)

    def reset(self) -> None:
        for box in (self.cover, self.confidence, self.lift):
            box.setValue(0)
        self.held_out.setChecked(False)
