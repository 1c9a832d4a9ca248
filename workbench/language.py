"""Translatable text. Babel extracts the arguments of these functions."""

import gettext

_catalog = gettext.NullTranslations()


def _(message: str) -> str:
    """Translate now. Fill in values afterwards, by name, with `.format`."""
    return _catalog.gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalog.ngettext(singular, plural, count)


def N_(message: str) -> str:
    """Mark text that is declared at import; whoever shows it passes it through `_`."""
    return message
