"""The templates beside this file. In HTML, every value is escaped."""

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from workbench.language import _
from workbench.translations import current_language

_TEMPLATES = Environment(
    loader=PackageLoader("workbench.export"),
    autoescape=select_autoescape(["html"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(
        values, _=_, language=current_language().replace("_", "-")
    )
