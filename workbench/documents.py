"""Our own files: versioned, readable JSON that is only ever data."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from workbench.errors import WorkbenchError
from workbench.files import replacing
from workbench.language import _
from workbench.reasons import system_reason, validation_reason

MOST_BYTES = 512 * 2**20
# The window's thread waits while `json.dumps` runs.
_MOST_VALUES_AT_ONCE = 1000


@dataclass(frozen=True)
class Format:
    kind: str
    """The suffix of its files, such as "stream"."""
    version: int

    def text(self, content: Mapping[str, object]) -> str:
        document = {"format": f"tree-workbench {self.kind}", "version": self.version, **content}
        # A file name that is not valid Unicode survives as an escape.
        return _laid_out(document, "\n").encode("utf-8", "backslashreplace").decode() + "\n"

    def save(self, content: Mapping[str, object], path: Path) -> None:
        data = self.text(content).encode()
        if len(data) > MOST_BYTES:
            message = _("{name} would be over {limit} MB. Remove some of its models, or build smaller ones.")
            raise WorkbenchError(message.format(name=path, limit=MOST_BYTES >> 20))
        with replacing(path) as draft:
            draft.write_bytes(data)

    def load(self, path: Path) -> dict[str, Any]:
        try:
            with path.open("rb") as file:
                size = path.stat().st_size
                data = file.read(size) if size <= MOST_BYTES else None
        except OSError as error:
            message = _("Cannot open {name}: {reason}. Check the file's name and place.")
            raise WorkbenchError(message.format(name=path, reason=system_reason(error))) from None
        if data is None:
            message = _("{name} is over {limit} MB, too large for a .{kind} file. Is it the right file?")
            raise WorkbenchError(message.format(name=path, limit=MOST_BYTES >> 20, kind=self.kind))
        return self.parse(data, str(path))

    def parse(self, text: str | bytes, name: str) -> dict[str, Any]:
        """The content, without the format and version."""
        try:
            # Calling back into Python lets the window's thread run while a tree's long columns are parsed.
            document = json.loads(
                text, parse_int=lambda digits: int(digits), parse_float=lambda digits: float(digits)
            )
        except RecursionError:
            raise damaged(name, _("it is nested too deeply")) from None
        except ValueError as error:
            if "tree-workbench" in repr(text[:200]):
                raise damaged(name, str(error)) from None
            document = None
        if not isinstance(document, dict) or document.pop("format", None) != f"tree-workbench {self.kind}":
            message = _("{name} is not a Tree Workbench .{kind} file. Choose one that this program saved.")
            raise WorkbenchError(message.format(name=name, kind=self.kind))
        version = document.pop("version", None)
        if type(version) is not int or version < 1:
            raise damaged(name, _("it has no version number"))
        if version > self.version:
            message = _(
                "{name} was saved by a newer version of Tree Workbench. Update the program to open it."
            )
            raise WorkbenchError(message.format(name=name))
        return document


def damaged(name: str, reason: str) -> WorkbenchError:
    message = _("{name} is damaged ({reason}). Open an earlier copy, or make it again.")
    return WorkbenchError(message.format(name=name, reason=reason))


@contextmanager
def validating(name: str) -> Iterator[None]:
    """Content that fails validation means a damaged file."""
    try:
        yield
    except ValidationError as error:
        problem = error.errors(include_input=False)[0]
        reason = ": ".join(filter(None, [".".join(map(str, problem["loc"])), validation_reason(problem)]))
        raise damaged(name, reason[:200]) from None


def _laid_out(value: object, line: str) -> str:
    """Indented JSON, but with a list of plain values on one line: a tree's columns are long."""
    inner = line + "  "
    if isinstance(value, dict) and value:
        items = (f"{_laid_out(key, inner)}: {_laid_out(item, inner)}" for key, item in value.items())
        return "{" + inner + f",{inner}".join(items) + line + "}"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[" + inner + f",{inner}".join(_laid_out(item, inner) for item in value) + line + "]"
    if isinstance(value, list) and len(value) > _MOST_VALUES_AT_ONCE:
        starts = range(0, len(value), _MOST_VALUES_AT_ONCE)
        pieces = (_plain(value[start : start + _MOST_VALUES_AT_ONCE])[1:-1] for start in starts)
        return "[" + ", ".join(pieces) + "]"
    return _plain(value)


def _plain(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False)
