"""Writing files so that a kill or a full disk leaves the previous one whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from workbench.errors import WorkbenchError
from workbench.language import _
from workbench.reasons import system_reason


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft path to write to, which takes the place of `path` once complete."""
    target = path.resolve()
    draft = target.with_name(f".{uuid4().hex[:12]}{target.suffix}")
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        message = _("Cannot write {path}: {reason}. Choose another place, or free this one.")
        raise WorkbenchError(message.format(path=path, reason=system_reason(error))) from error
    finally:
        if os.path.lexists(draft):
            draft.unlink()
