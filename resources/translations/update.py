"""Bring each catalogue beside this file up to date with the source, and list what is left to translate."""

import json
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po, write_po

HERE = Path(__file__).resolve().parent
_SOURCES = [("**.py", "python"), ("**/templates/*", "jinja2.ext:babel_extract")]
_MARKS = {"_": None, "N_": None, "ngettext": (1, 2), "pgettext": ((1, "c"), 2)}


def marked_text() -> Catalog:
    template = Catalog()
    found = extract_from_dir(HERE.parent.parent / "workbench", _SOURCES, keywords=_MARKS)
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
