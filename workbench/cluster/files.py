"""Parquet and CSV files, divided into pieces that a worker reads by the ordinary reader's rules."""

import codecs
import glob
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pyarrow as pa

from workbench.cluster.work import packed
from workbench.data import reading
from workbench.data.reading import ReadOptions
from workbench.data.reading.notes import Account, quoted
from workbench.data.reading.reader import UnreadableError, read
from workbench.data.reading.typed import PANDAS_INDEX, Stored, is_parquet, stored_frame
from workbench.errors import WorkbenchError
from workbench.language import _
from workbench.task import Task

PIECE_CELLS, PIECE_BYTES = 3_000_000, 16 * 2**20
_GUESSED_ONCE = ("encoding", "delimiter", "quote", "decimal", "date_order")
_SUFFIXES = (*reading.PARQUET_SUFFIXES, *reading.TEXT_SUFFIXES)


@dataclass(frozen=True)
class Piece:
    path: Path
    span: range
    """Row groups of a Parquet file, or bytes of a text file."""
    is_text: bool
    options: ReadOptions

    def read(self, names: Collection[str] | None = None) -> pd.DataFrame:
        """Of the named fields, those that it has; all by default."""
        return self.read_with_warnings(names)[0]

    def read_with_warnings(self, names: Collection[str] | None = None) -> tuple[pd.DataFrame, list[str]]:
        account = Account(self.options, Task())
        with _naming(self.path):
            if self.is_text:
                found = read(self._bytes().decode(self.options.encoding or "utf-8"), self.options)
                frame = found.frame[[name for name in found.frame.columns if names is None or name in names]]
                account.notes.extend(found.notes)
            else:
                frame = self._row_groups(names, account)
        text = _("{name}, from byte {start:,}: {note}") if self.is_text else _("{name}: {note}")
        notes = (note.text for note in account.notes if note.kind != "guess")
        return frame, [text.format(name=self.path.name, start=self.span.start, note=note) for note in notes]

    def _row_groups(self, names: Collection[str] | None, account: Account) -> pd.DataFrame:
        import pyarrow.parquet

        with self.path.open("rb") as stream, pyarrow.parquet.ParquetFile(stream) as file:
            wanted = [
                name
                for name in file.schema_arrow.names
                if (names is None or name.strip() in names) and not name.startswith(PANDAS_INDEX)
            ]
            table = file.read_row_groups(self.span, wanted, use_threads=False)
        if not wanted:
            return pd.DataFrame(index=range(table.num_rows))
        return stored_frame(Stored(table), account)[0]

    def _bytes(self) -> bytes:
        with self.path.open("rb") as file:
            header = file.readline()
            file.seek(self.span.start)
            body = file.read(len(self.span))
            is_last = not file.read(1)
        if not is_last and self.options.quote != "none" and body.count(b'"') % 2:
            raise WorkbenchError(
                _("A quoted text runs over a line break, so the file cannot be divided. Save it as Parquet.")
            )
        return header + body


def matching(pattern: Path) -> list[Path]:
    """A file, the data files in a folder, or those that a pattern with * matches; sorted by name."""
    if pattern.is_file():
        return [pattern]
    if pattern.is_dir():
        return sorted(
            path
            for path in pattern.iterdir()
            if path.suffix.lower() in _SUFFIXES and not path.name.startswith((".", "_"))
        )
    stars_only = "*".join(map(glob.escape, str(pattern).split("*")))  # brackets are common in folder names
    return sorted(path for name in glob.glob(stars_only) if (path := Path(name)).is_file())  # noqa: PTH207


def pieces_of(pattern: Path, options: ReadOptions, task: Task) -> list[Piece]:
    """Only a Parquet file's footer is read, and of text the first piece, whose guesses then hold for all."""
    pieces: list[Piece] = []
    for path in matching(pattern):
        task.check()
        with _naming(path):
            with path.open("rb") as file:
                start = file.read(5)
            if is_parquet(start):
                pieces += [Piece(path, span, False, options) for span in _row_groups(path)]
            elif spans := list(_lines(path)):
                options = options if options.header_row else _settled(Piece(path, spans[0], True, options))
                pieces += [Piece(path, span, True, options) for span in spans]
    if not pieces:
        message = _(
            "There are no Parquet or CSV files with records at {path}. Check the name or the pattern."
        )
        raise WorkbenchError(message.format(path=pattern))
    return pieces


def check_alike(first: Path, names: Sequence[str], other: Path, its_names: Sequence[str]) -> None:
    if unshared := [name for name in (*names, *its_names) if name not in names or name not in its_names]:
        message = _(
            "The files have different columns: only one of {first} and {other} has {names}. "
            "Give them the same columns, or leave one out."
        )
        raise WorkbenchError(message.format(first=first, other=other, names=quoted(unshared)))


def _row_groups(path: Path) -> list[range]:
    import pyarrow.parquet

    with path.open("rb") as file:
        found = pyarrow.parquet.read_metadata(file)
    cells = [found.row_group(at).num_rows * found.num_columns for at in range(found.num_row_groups)]
    return [span for span in packed(cells, PIECE_CELLS) if any(cells[at] for at in span)]


def _lines(path: Path) -> Iterator[range]:
    size = path.stat().st_size
    with path.open("rb") as file:
        header = file.readline(PIECE_BYTES)
        if path.suffix.lower() not in reading.TEXT_SUFFIXES or header.startswith(
            (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        ):
            raise WorkbenchError(_("A large table must be Parquet, or CSV that is not in UTF-16."))
        while (start := file.tell()) < size:
            file.seek(start + PIECE_BYTES)
            file.readline()
            if size - file.tell() < PIECE_BYTES // 8:  # a few last lines say too little of their types
                file.seek(size)
            yield range(start, file.tell())


def _settled(piece: Piece) -> ReadOptions:
    options = piece.options.changed(header_row=1, header_rows=1, keep_rows=True)
    with TemporaryDirectory(prefix="workbench-") as folder:
        sample = Path(folder, "sample.csv")
        sample.write_bytes(piece._bytes())
        used = read(sample, options).used
    return options.changed(**{name: used[name] for name in _GUESSED_ONCE if used.get(name)})


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
        return
    except WorkbenchError as error:
        reason = str(error).split(". ", isinstance(error, UnreadableError))[-1]
    except FileNotFoundError:
        reason = _("Every worker must find the files under the same path as this machine does.")
    except UnicodeError:
        reason = _("It is not all in one encoding. Choose the encoding, or save it as UTF-8.")
    except (pa.ArrowInvalid, OSError) as error:
        reason = _("It is damaged, or may not be opened: {reason}").format(reason=error)
    raise WorkbenchError(_("Cannot read {path}. {reason}").format(path=path, reason=reason))
