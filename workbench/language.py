"""Translatable text. Babel extracts the arguments of these functions; `translations` chooses the language."""

import gettext
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_ENGLISH = gettext.NullTranslations()
_chosen = _ENGLISH
_suspended = ContextVar("suspended", default=False)


def install(catalog: gettext.NullTranslations) -> None:
    global _chosen
    _chosen = catalog


def catalog() -> gettext.NullTranslations:
    return _ENGLISH if _suspended.get() else _chosen


@contextmanager
def untranslated() -> Iterator[None]:
    """English, in this thread only: for what programs read rather than people."""
    token = _suspended.set(True)
    try:
        yield
    finally:
        _suspended.reset(token)


def _(message: str) -> str:
    """Translate now. Fill in values afterwards, by name, with `.format`."""
    return message and catalog().gettext(message)  # gettext keeps its header under ""


def ngettext(singular: str, plural: str, count: int) -> str:
    return catalog().ngettext(singular, plural, count)


def pgettext(context: str, message: str) -> str:
    """For an English word that means something else elsewhere."""
    return catalog().pgettext(context, message)


def N_(message: str) -> str:
    """Mark text that is declared at import; whoever shows it passes it through `_`."""
    return message
