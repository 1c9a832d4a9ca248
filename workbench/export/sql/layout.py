"""Named expressions, arranged into one SELECT that adds only the scored fields to a table."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from workbench.export.sql.dialects import Dialect

Lines = list[str]
"""Never split or joined until the end, since a quoted label may hold a line break."""

SOURCE = "data"
_MOST_NEW_COLUMNS = 400
_JOINS = {"postgresql": "CROSS JOIN LATERAL", "mysql": "CROSS JOIN LATERAL", "sqlserver": "CROSS APPLY"}
# SQL Server allows no WITH in a subquery. MySQL works one out once, for the first record alone.
_WITHOUT_WITH = {"sqlserver": "FROM", "mysql": "FROM LATERAL"}


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    lines: Lines
    needs: Sequence["Column"] = ()
    """One that needs none may read the table."""
    remark: str = ""


def indented(lines: Iterable[str]) -> Lines:
    return ["  " + line for line in lines]


def wrapped(before: str, lines: Lines, after: str) -> Lines:
    if len(lines) == 1:
        return [before + lines[0] + after]
    return [before + lines[0], *lines[1:-1], lines[-1] + after]


def select(columns: list[Column], outputs: list[Column], table: str, dialect: Dialect) -> Lines:
    """`columns` come after those that they need."""
    source = f"{table} AS {SOURCE}"
    if dialect.key == "sqlite":  # it has no lateral join, so each output has its own subquery
        each = [Column(one.name, ["(", *indented(_query(columns, [one], dialect)), ")"]) for one in outputs]
        return [*_select([f"{SOURCE}.*"], each), f"FROM {source}"]
    if dialect.key == "duckdb":  # it would turn a lateral join into a slow one that shuffles the rows
        record = Column("whole_record", ["STRUCT_PACK(*COLUMNS(*))"])
        unpacked = Column("", ["whole_record.*"], [record])
        return _query([record, *columns], [unpacked, *outputs], dialect, source)
    inner = indented(_query(columns, outputs, dialect))
    return [
        f"SELECT {SOURCE}.*, scored.*",
        f"FROM {source}",
        f"{_JOINS[dialect.key]} (",
        *inner,
        ") AS scored",
    ]


def _query(columns: list[Column], outputs: list[Column], dialect: Dialect, source: str = "") -> Lines:
    steps = _steps(columns, outputs)
    lines: Lines = []
    for number, (carried, new) in enumerate(steps, 1):
        if dialect.key in _WITHOUT_WITH:
            join = (_JOINS if lines else _WITHOUT_WITH)[dialect.key]
            lines += [f"{join} (", *indented(_select([], new)), f") AS step_{number}"]
            continue
        body = _select([", ".join(carried[at : at + 6]) for at in range(0, len(carried), 6)], new)
        if lines or source:
            body.append(f"FROM step_{number - 1}" if lines else f"FROM {source}")
        if lines and not source:
            body[-1] += " LIMIT 1"  # or the planner would paste each expression into every use of it
        lines += [f"), step_{number} AS (" if lines else "WITH step_1 AS (", *indented(body)]
    if not steps or dialect.key in _WITHOUT_WITH:
        return _select([], outputs) + lines
    return [*lines, ")", *_select([], outputs), f"FROM step_{len(steps)}"]


def _steps(columns: list[Column], outputs: list[Column]) -> list[tuple[list[str], list[Column]]]:
    """For each step, the names that it passes on and the columns that it works out."""
    wanted = {need for output in outputs for need in output.needs}
    for column in reversed(columns):
        if column in wanted:
            wanted.update(column.needs)
    born: dict[Column, int] = {}
    last_use: dict[Column, int] = {}
    sizes: Counter[int] = Counter()
    for column in filter(wanted.__contains__, columns):
        step = max((born[need] + 1 for need in column.needs), default=0)
        while step and sizes[step] >= _MOST_NEW_COLUMNS:
            step += 1
        born[column] = step
        sizes[step] += 1
        for need in column.needs:
            last_use[need] = max(last_use.get(need, 0), step)
    last_use |= {need: len(sizes) for output in outputs for need in output.needs}
    steps: list[tuple[list[str], list[Column]]] = [([], []) for _step in sizes]
    for column, step in born.items():
        steps[step][1].append(column)
        for carried, _new in steps[step + 1 : last_use[column]]:
            carried.append(column.name)
    return steps


def _select(first: list[str], columns: list[Column]) -> Lines:
    lines = [f"{text}," for text in first]
    for column in columns:
        if column.remark:
            lines.append(f"-- {column.remark}")
        lines += wrapped("", column.lines, f" AS {column.name}," if column.name else ",")
    return ["SELECT", *indented([*lines[:-1], lines[-1].removesuffix(",")])]
