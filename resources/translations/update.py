"""Bring each catalogue beside this file up to date with the source, and list what is left to translate."""

import ast
import json
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from babel.messages import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po, write_po

HERE = Path(__file__).resolve().parent
_MARKS = {"_": None, "N_": None, "ngettext": (1, 2), "pgettext": ((1, "c"), 2)}


def _marked_calls(
    file: IO[bytes], *_marks: Any, **_options: Any
) -> Iterator[tuple[int, str, tuple[Any, ...], list[str]]]:
    """Babel's own reader does not see into f-strings on Python 3.11."""
    calls = [each for each in ast.walk(ast.parse(file.read())) if isinstance(each, ast.Call)]
    for call in sorted(calls, key=lambda each: (each.lineno, each.col_offset)):
        if isinstance(call.func, ast.Name) and call.func.id in _MARKS:
            texts = tuple(each.value if isinstance(each, ast.Constant) else None for each in call.args)
            if texts[0]:
                yield call.lineno, call.func.id, texts, []


def marked_text() -> Catalog:
    template = Catalog()
    readers = [("**.py", _marked_calls), ("**/templates/*", "jinja2.ext:babel_extract")]
    found = extract_from_dir(HERE.parent.parent / "workbench", readers, keywords=_MARKS)
    for file, _line, text, _comments, context in found:
        message = template.add(text, locations=[(Path(file).as_posix(), None)], context=context)
        message.flags.discard("python-format")  # "95% of" only looks like one
    for path in sorted((HERE.parent / "samples").glob("*.stream")):
        stream = json.loads(path.read_bytes())
        texts = [each["text"] for each in stream["comments"]] + [each["name"] for each in stream["nodes"]]
        for text in filter(None, texts):
            template.add(text, locations=[(f"samples/{path.name}", None)]).flags.discard("python-format")
    return template


def update(path: Path, template: Catalog) -> None:
    with path.open("rb") as file:
        catalog = read_po(file, abort_invalid=True)
    catalog.update(template, no_fuzzy_matching=True, update_creation_date=False)
    with path.open("wb") as file:
        write_po(file, catalog, width=0, ignore_obsolete=True, include_lineno=False)
    left = [
        each for each in catalog if each.id and not (each.string[0] if each.pluralizable else each.string)
    ]
    for message in left:
        print(f"  {message.id!r}")
    print(f"{path.name}: {len(left)} of {len(catalog)} messages are left to translate.")


if __name__ == "__main__":
    marked = marked_text()
    for each in sorted(HERE.glob("*.po")):
        update(each, marked)
