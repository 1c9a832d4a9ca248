"""Choosing among a file's sheets."""

from collections.abc import Sequence

from workbench.data.reading.notes import Account, quoted
from workbench.errors import WorkbenchError
from workbench.language import _


def named_sheet(names: Sequence[str], account: Account) -> str | None:
    """List the sheets, and give the one that the user asked for, if any. A name wins over a number."""
    account.sheets.extend(names)
    wanted = account.options.sheet
    if not wanted or wanted in names:
        return wanted or None
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    by_name = {name.strip().casefold(): name for name in names}
    if found := (by_number | by_name).get(wanted.strip().casefold()):
        return found
    message = _("It has no sheet “{name}”. Choose one of {names}, or give a number from 1.")
    raise WorkbenchError(message.format(name=wanted, names=quoted(names)))


def tell_sheet(chosen: str, account: Account) -> None:
    account.used["sheet"] = chosen
    if len(account.sheets) > 1 and not account.options.sheet:
        others = quoted(name for name in account.sheets if name != chosen)
        account.guessed(_("The sheet “{name}” was read, not {others}.").format(name=chosen, others=others))
