"""Columns of a table as the model reads them: a number, a moment or a category's label, or NULL."""

from workbench.data.fields import Field, Storage
from workbench.data.values import label
from workbench.export.plain import one_line
from workbench.export.scoring.inputs import TRUTH_WORDS, Spellings, is_whole, missing_codes, moment
from workbench.export.sql.dialects import Dialect, number
from workbench.export.sql.layout import SOURCE, Column, indented
from workbench.export.sql.steps import translated, with_real_codes
from workbench.language import _
from workbench.steps.kinds import Compute, Recode
from workbench.steps.step import Step

_BLANKS = " \t\u00a0\u3000\r\n"


class Reader:
    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        remark = _("Spaces, tabs and line breaks around a category do not count.")
        self._blanks = Column("blanks", [dialect.string(_BLANKS)], remark=remark)
        self.columns = [self._blanks]
        self._prepared: dict[str, Column] = {}

    def prepare(self, step: Step) -> None:
        """From now on the step's field is read from its result."""
        step = with_real_codes(step)
        sources = {field.name: self._source(field, step) for field in step.sources}
        text = translated(step, {name: column.name for name, column in sources.items()}, self._dialect)
        self._prepared[step.name] = column = Column(
            f"prepared_{len(self.columns)}", [text], list(sources.values()), one_line(step.summary())
        )
        self.columns.append(column)

    def read(self, field: Field, name: str) -> Column:
        cell, needs = self._cell(field)
        if field.is_categorical:
            return self._category(
                field, self._add(f"text_{len(self.columns)}", [self._dialect.as_text(cell)], *needs), name
            )
        return self._add(self._dialect.name(name), [self._continuous(field, cell)], *needs)

    def _cell(self, field: Field) -> tuple[str, list[Column]]:
        if made := self._prepared.get(field.name):
            return made.name, [made]
        return f"{SOURCE}.{self._dialect.name(field.name)}", []

    def _source(self, field: Field, step: Step) -> Column:
        """A step's source in the type that the step was written for."""
        dialect, (cell, needs) = self._dialect, self._cell(field)
        if field.storage is Storage.TEXT:
            value = dialect.as_text(cell)
            # The step compares exactly, so it is given the spelling that it knows.
            changed = [old for old, _new in step.changes] if isinstance(step, Recode) else []
            if known := (*changed, *field.missing_codes):
                given = self._add(f"text_{len(self.columns)}", [value], *needs)
                listed = field.model_copy(update={"values": known, "missing_codes": ()})
                needs = [self._category(listed, given, f"source_{len(self.columns)}"), given]
                value = f"COALESCE({needs[0].name}, {given.name})"
        elif field.storage is Storage.BOOLEAN:
            text = f"LOWER({dialect.as_text(cell)})"
            cases = (
                f"WHEN {text} IN ('{key}', '{key}.0', '{word}') THEN {dialect.value(key == '1')}"
                for key, word in TRUTH_WORDS.items()
            )
            value = f"CASE {' '.join(cases)} END"
        elif (
            isinstance(step, Compute)
            and dialect.key == "duckdb"
            and field.storage in (Storage.INTEGER, Storage.DATE)
        ):
            value = cell  # some functions take only whole numbers, or only dates
        else:
            value = self._continuous(field, cell)
        return self._add(f"source_{len(self.columns)}", [value], *needs)

    def _add(self, name: str, lines: list[str], *needs: Column) -> Column:
        self.columns.append(Column(name, lines, needs))
        return self.columns[-1]

    def _continuous(self, field: Field, cell: str) -> str:
        dialect, (codes, words) = self._dialect, missing_codes(field)
        text = f"TRIM({dialect.as_text(cell)})"
        absent = dict.fromkeys(["", *([] if field.is_date else ["nan", "NaN"]), *words])
        present = f"{text} NOT IN ({', '.join(map(dialect.string, absent))})"
        if field.is_date:
            value = _sqlite_moment(field, cell) if dialect.key == "sqlite" else dialect.as_moment(cell)
        else:
            value = dialect.as_number(cell)
            if dialect.key == "sqlite":  # it would read any word as 0
                present += f" AND LTRIM({text}, '+-.0123456789eE') = ''"
        for code in codes:
            value = f"NULLIF({value}, {dialect.moment(moment(code)) if field.is_date else number(code)})"
        return f"CASE WHEN {present} THEN {value} END"

    def _category(self, field: Field, text: Column, name: str) -> Column:
        dialect, spellings = self._dialect, Spellings.of(field)
        quote, tag = dialect.string, len(self.columns) - 1
        bare = self._add(f"bare_{tag}", [dialect.trimmed(text.name, "blanks")], text, self._blanks)
        needs, cases = [bare], []
        if spellings.exact:
            needs.append(text)
            cases.append(f"WHEN {text.name} IN ({', '.join(map(quote, spellings.exact))}) THEN {text.name}")
        if same := [quote(key) for key, own in spellings.loose.items() if key == own]:
            cases.append(f"WHEN {bare.name} IN ({', '.join(same)}) THEN {bare.name}")
        if any(map(is_whole, spellings.loose)):
            no_zeros = f"REPLACE(RTRIM(REPLACE({bare.name}, '0', ' ')), ' ', '0')"
            needs.append(
                self._add(f"whole_{tag}", [f"CASE WHEN {bare.name} LIKE '%0' THEN {no_zeros} END"], bare)
            )
        awkward = {label(value): value for value in field.values if _is_spelt_variously(value)}
        for key, own in spellings.loose.items():
            tests = [f"{bare.name} = {quote(key)}"] if key != own else []
            if is_whole(key):
                tests.append(f"whole_{tag} = {quote(key + '.')}")
            if key in TRUTH_WORDS:
                tests.append(f"LOWER({bare.name}) = {quote(TRUTH_WORDS[key])}")
            if own in awkward:
                tests.append(
                    f"{bare.name} = {dialect.as_text(dialect.as_number(dialect.value(awkward[own])))}"
                )
            if tests:
                cases.append(f"WHEN {' OR '.join(tests)} THEN {quote(own)}")
        lines = ["CASE", *indented(cases), dialect.exactly("END")] if cases else [dialect.as_text("NULL")]
        return self._add(dialect.name(name), lines, *needs)


def _is_spelt_variously(value: object) -> bool:
    """Databases differ in when they write an exponent, and in how many digits they give."""
    return isinstance(value, int | float) and value != 0 and (len(label(value)) > 6 or abs(value) < 1e-3)


def _sqlite_moment(field: Field, cell: str) -> str:
    """SQLite keeps dates as ISO text. Its functions know zones, but round to milliseconds."""
    if field.storage is Storage.DATE:
        return f"STRFTIME('%Y-%m-%d %H:%M:%S', {cell})"
    zone = f"LTRIM(SUBSTR({cell}, 20), '.0123456789')"
    fraction = f"RTRIM(SUBSTR({cell}, 20, MIN(7, LENGTH(SUBSTR({cell}, 20)) - LENGTH({zone}))), '.0')"
    return f"STRFTIME('%Y-%m-%d %H:%M:%S', SUBSTR({cell}, 1, 19) || {zone}) || {fraction}"
