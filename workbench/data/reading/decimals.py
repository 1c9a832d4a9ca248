"""Whether 1,234 is a thousand or one and a bit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from workbench.data.reading.grid import Cells, Grid, matches
from workbench.data.reading.notes import Account, Fix, quoted
from workbench.data.reading.numbers import Mark, fits, normalized
from workbench.data.reading.words import cleaned
from workbench.data.values import Positions
from workbench.language import _

_SAMPLED_CELLS = 20_000


@dataclass(frozen=True)
class Decimals:
    mark: Mark
    is_sure: bool
    """Whether the user, or some number in the file, shows which mark it is."""
    delimiter: str | None

    def mark_for(self, words: Any, name: str, forced: bool, account: Account) -> Mark | None:
        """The mark to read one column with, or None if only the user can tell."""
        if account.options.decimal != "guess":
            return self.mark
        point, comma = fits(words, "point"), fits(words, "comma")
        only_point, only_comma = bool((point & ~comma).any()), bool((comma & ~point).any())
        if only_point:
            return "point"
        if self.mark == "comma":
            return "comma"
        if only_comma and comma.all():
            if forced or not (self.is_sure or _are_choices(words)):
                _tell_comma(account)
                return "comma"
        elif self.is_sure or self.delimiter in (",", None) or not (point.all() and matches(words, ",").any()):
            return "point"
        elif self.delimiter != ";":
            message = _("The commas in “{name}” were taken to mark thousands.").format(name=name)
            account.guessed(message, Fix(_("They are decimal commas"), "decimal", "comma"))
            return "point"
        message = _("“{name}” stays text until you say what the comma in {example} means.")
        fixes = [Fix(_("A decimal mark"), "decimal", "comma"), Fix(_("Thousands"), "decimal", "point")]
        if only_comma:
            fixes = [Fix(_("A decimal mark"), "as_number", name), Fix(_("Not a number"), "as_text", name)]
        example = quoted(words.filter(matches(words, ",")).slice(0, 1).to_pylist())
        account.warn(message.format(name=name, example=example), *fixes)
        return None


def file_decimals(grid: Grid, columns: Sequence[Cells], rows: Positions, account: Account) -> Decimals:
    """Judged on the first records, by columns in which every number can have only one mark."""
    if account.options.decimal != "guess":
        return Decimals(account.options.decimal, True, grid.delimiter)
    rows = rows[: max(_SAMPLED_CELLS // len(columns), 20)]
    texts = pa.chunked_array(
        [chunk for cells in columns for chunk in cells.take(rows).text.chunks], pa.string()
    )
    words = normalized(cleaned(texts.combine_chunks()))
    point, comma = (fits(words, mark).reshape(len(columns), -1) for mark in ("point", "comma"))
    is_numeric = (point | comma).sum(axis=1) > matches(words, r"\d").reshape(len(columns), -1).sum(
        axis=1
    ) * 0.8
    points = int((is_numeric & (point & ~comma).any(axis=1)).sum())
    commas = sum(
        grid.delimiter == ";" or not _are_choices(words.slice(column * len(rows), len(rows)))
        for column in np.flatnonzero(
            is_numeric & (comma & ~point).any(axis=1) & ~(point & ~comma).any(axis=1)
        )
    )
    if commas > points or (commas and grid.delimiter == ";"):
        account.used["decimal"] = "comma"
        _tell_comma(account)
        return Decimals("comma", True, grid.delimiter)
    account.used["decimal"] = "point"
    dotted = (is_numeric[:, None] & point & comma).ravel() & matches(words, r"\.")
    if dotted.any() and not points and grid.delimiter in (";", "\t"):
        message = _("The point in {example} was taken to be the decimal mark, but it may mark thousands.")
        # Semicolons part the fields above all where the comma is the decimal mark.
        tell = account.warn if grid.delimiter == ";" else account.guessed
        example = quoted(words.filter(dotted).slice(0, 1).to_pylist())
        fixes = Fix(_("Thousands"), "decimal", "comma"), Fix(_("A decimal mark"), "decimal", "point")
        tell(message.format(example=example), *fixes)
    return Decimals("point", bool(points), grid.delimiter)


def _tell_comma(account: Account) -> None:
    account.guessed(
        _("The comma was taken to be the decimal mark."), Fix(_("It is the point"), "decimal", "point")
    )


def _are_choices(words: Any) -> bool:
    """Answers such as 1,3 and 2,4 to a question that allows several."""
    lists = [word.split(",") for word in words.filter(matches(words, ",")).slice(0, 1000).to_pylist()]
    return all(
        all(part.isascii() and part.isdigit() and part[0] != "0" and len(part) < 3 for part in parts)
        and int(parts[0]) < int(parts[1]) < 16
        for parts in lists
    )
