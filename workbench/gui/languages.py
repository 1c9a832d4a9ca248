"""The Language menu, Qt's own texts, and the check for a font."""

import os
from typing import TYPE_CHECKING

from PySide6.QtCore import QLibraryInfo, QTranslator
from PySide6.QtGui import QActionGroup, QFont, QFontDatabase
from PySide6.QtWidgets import QApplication, QMenu

from workbench.child import start_copy
from workbench.errors import WorkbenchError
from workbench.gui.questions import ask
from workbench.language import _
from workbench.translations import (
    LANGUAGES,
    VARIABLE,
    choose_language,
    chosen_language,
    current_language,
    system_language,
    use_language,
)

if TYPE_CHECKING:
    from workbench.gui.window import MainWindow

# Never translated: it is shown exactly when Chinese cannot be.
_NO_FONT = (
    "No font here has Chinese characters, so the window stays in English. Install Noto Sans CJK SC (on "
    "Debian or Ubuntu: sudo apt-get install fonts-noto-cjk; on Windows: the optional feature “Chinese "
    "(Simplified) Supplemental Fonts”), and start Tree Workbench again."
)
# Left to itself, Qt may take a Japanese font on a system that is not Chinese, and some characters differ.
_CHINESE_FONTS = ("Microsoft YaHei UI", "PingFang SC", "Noto Sans CJK SC", "Source Han Sans SC")


def speak_language(app: QApplication) -> str:
    """Before any widget is made. Returns what to tell the user if the language cannot be shown."""
    code = current_language()
    if code == "en":
        return ""
    if not _has_chinese_font():
        use_language("en")
        return _NO_FONT
    font = QFont(app.font())
    font.setFamilies([*font.families(), *filter(QFontDatabase.hasFamily, _CHINESE_FONTS)])
    app.setFont(font)
    translator = QTranslator(app)
    if translator.load(f"qtbase_{code}", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)):
        app.installTranslator(translator)
    return ""


def _has_chinese_font() -> bool:
    return bool(QFontDatabase.families(QFontDatabase.WritingSystem.SimplifiedChinese))


class LanguageMenu(QMenu):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(_("Lan&guage"), window)
        self._window = window
        self._choices = QActionGroup(self)
        for code, title in {"": _("Same as the System"), **LANGUAGES}.items():
            action = self._choices.addAction(self.addAction(title))
            action.setCheckable(True)
            action.setData(code)
        self._choices.triggered.connect(lambda action: self._choose(action.data()))
        self.aboutToShow.connect(self._tick)

    def _tick(self) -> None:
        chosen = chosen_language()
        for action in self._choices.actions():
            action.setChecked(action.data() == chosen)

    def _choose(self, code: str) -> None:
        window, wanted = self._window, code or system_language()
        if wanted != "en" and not _has_chinese_font():
            window.reporter.refusal(_NO_FONT)
            return
        try:
            choose_language(code)
        except WorkbenchError as error:
            window.reporter.error(str(error))
            return
        if wanted == current_language():
            return
        question = _("Restart Tree Workbench in {language} now?").format(language=LANGUAGES[wanted])
        later = _("Otherwise the language changes at the next start.")
        if ask(window, question, later, _("&Restart")) == 0:
            self._restart()

    def _restart(self) -> None:
        """Results hold text in the old language, so relabelling the window would not be enough."""
        document = self._window.workspace.current
        if self._window.close():
            environment = {name: value for name, value in os.environ.items() if name != VARIABLE}
            environment["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # a bundle's child would share its files
            start_copy(*([document.path.absolute()] if document.path else []), environment=environment)
