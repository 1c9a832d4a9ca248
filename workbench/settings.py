"""Settings are declared once; dialogs, files, options and estimators are all made from the declaration."""

from dataclasses import dataclass
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from workbench.errors import WorkbenchError
from workbench.language import _


class Frozen(BaseModel):
    """A value that survives JSON."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Settings(Frozen):
    """Declare each setting as `pydantic.Field(default, title=N_(..), description=N_(..), limits)`."""

    @classmethod
    def checked(cls, **values: Any) -> Self:
        """Build from a user's values; a bad one is a `WorkbenchError` that names the setting."""
        try:
            return cls(**values)
        except ValidationError as error:
            problem = error.errors()[0]
            reason = problem["msg"].removeprefix("Value error, ")
            if not problem["loc"]:
                raise WorkbenchError(reason) from None
            message = _("The setting {name} cannot be {value!r}: {reason}.")
            raise WorkbenchError(
                message.format(name=problem["loc"][0], value=problem["input"], reason=reason.rstrip("."))
            ) from None

    def changed(self, **values: Any) -> Self:
        return self.checked(**{**dict(self), **values})

    def remark(self) -> str:
        """What the current values come to, shown live under the form."""
        return ""


@dataclass(frozen=True)
class Shown:
    """How a form shows a setting: `Annotated[int, Shown(page=N_("Expert"))]`."""

    page: str = ""
    """The dialog's tab; the first tab if empty."""
    when: tuple[str, tuple[object, ...]] | None = None
    """Enabled only while the named setting has one of these values."""
    choices: tuple[tuple[object, str], ...] = ()
    """The title of each value of a `Literal`."""
    editor: Literal["", "field", "number_field", "costs", "priors", "count_or_share", "hidden"] = ""
    """A special editor; by default the type decides."""
