"""Which language the program speaks, and loading its catalogue."""

import gettext
import os
import sys
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from zlib import crc32

from platformdirs import user_cache_path, user_config_path

from workbench import language
from workbench.errors import WorkbenchError
from workbench.files import replacing
from workbench.language import _
from workbench.resources import resource

LANGUAGES = {"en": "English", "zh_CN": "简体中文"}
"""Each under its own name, which a user who cannot read the current one will know."""
VARIABLE = "WORKBENCH_LANGUAGE"


class Catalog(gettext.GNUTranslations):
    def __init__(self, code: str) -> None:
        self.compiled = _compiled(code)
        super().__init__(BytesIO(self.compiled))


def use_language(code: str) -> None:
    """From now on, in every thread. `code` is a key of `LANGUAGES`."""
    language.install(gettext.NullTranslations() if code == "en" else Catalog(code))


def current_language() -> str:
    return language.catalog().info().get("language", "en")


def wanted_language() -> str:
    """The environment's, else that chosen in the menu, else the system's."""
    if not (given := os.environ.get(VARIABLE)):
        return chosen_language() or system_language()
    if code := _closest(given):
        return code
    message = _("{variable} is “{value}”, which is not a language here. Set it to one of: {codes}.")
    raise WorkbenchError(message.format(variable=VARIABLE, value=given, codes=", ".join(LANGUAGES)))


def chosen_language() -> str:
    """Empty while the program follows the system."""
    with suppress(OSError, UnicodeError):
        return _closest(_choice_file().read_text(encoding="ascii").strip())
    return ""


def choose_language(code: str) -> None:
    with suppress(OSError):  # the writing reports it
        _choice_file().parent.mkdir(parents=True, exist_ok=True)
    with replacing(_choice_file()) as draft:
        draft.write_text(code, encoding="ascii")


def system_language() -> str:
    return next(filter(None, map(_closest, _system_preferences())), "en")


def _system_preferences() -> list[str]:
    """The languages of the user's menus, best first. `locale` knows only that of numbers and dates."""
    if sys.platform == "win32":
        import ctypes
        import locale

        return [locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")]
    if sys.platform == "darwin":
        import plistlib

        with suppress(OSError, ValueError, KeyError):  # a program started from the Finder has no LANG
            preferences = Path.home() / "Library/Preferences/.GlobalPreferences.plist"
            return list(plistlib.loads(preferences.read_bytes())["AppleLanguages"])
    values = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    return next(filter(None, values), "").split(":")


def _closest(tag: str) -> str:
    """For a tag such as zh, zh-Hans-CN or zh_SG.UTF-8. Empty if there is none."""
    tongue = tag.replace("-", "_").replace(".", "_").partition("_")[0].lower()
    return next((code for code in LANGUAGES if code.partition("_")[0] == tongue), "")


def _choice_file() -> Path:
    return user_config_path("tree-workbench", appauthor=False) / "language"


def _compiled(code: str) -> bytes:
    """Only the .po file ships. Its compiled form is cached under its checksum, so it cannot go stale."""
    source = resource("translations", f"{code}.po").read_bytes()
    cached = user_cache_path("tree-workbench", appauthor=False) / f"{code}-{crc32(source):08x}.mo"
    with suppress(OSError):
        return cached.read_bytes()
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    write_mo(compiled := BytesIO(), read_po(BytesIO(source)))
    with suppress(OSError, WorkbenchError):
        cached.parent.mkdir(parents=True, exist_ok=True)
        with replacing(cached) as draft:
            draft.write_bytes(compiled.getvalue())
    return compiled.getvalue()
