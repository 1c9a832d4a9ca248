"""Why a library or the system refused something, in the user's language."""

import errno
from collections.abc import Mapping
from typing import Any

from workbench.language import N_, _

_OF_THE_SYSTEM = {
    errno.ENOENT: N_("No such file or directory"),
    errno.EACCES: N_("Permission denied"),
    errno.EPERM: N_("Operation not permitted"),
    errno.EEXIST: N_("File exists"),
    errno.EISDIR: N_("Is a directory"),
    errno.ENOTDIR: N_("Not a directory"),
    errno.ENOSPC: N_("No space left on device"),
    errno.EROFS: N_("Read-only file system"),
    errno.ENAMETOOLONG: N_("File name too long"),
    errno.EINVAL: N_("Invalid argument"),
    errno.EIO: N_("Input/output error"),
}
_OF_PYDANTIC = {
    N_("Input should be greater than {gt}"): ("greater_than",),
    N_("Input should be greater than or equal to {ge}"): ("greater_than_equal",),
    N_("Input should be less than {lt}"): ("less_than",),
    N_("Input should be less than or equal to {le}"): ("less_than_equal",),
    N_("Input should be {expected}"): ("literal_error", "enum"),
    N_("Input should be a valid integer"): ("int_type", "int_parsing", "int_from_float"),
    N_("Input should be a valid number"): ("float_type", "float_parsing"),
    N_("Input should be a finite number"): ("finite_number",),
    N_("Input should be a valid boolean"): ("bool_type", "bool_parsing"),
    N_("Input should be a valid string"): ("string_type",),
    N_("Input should be a valid list"): ("tuple_type", "list_type"),
    N_("Input should be a valid dictionary"): ("dict_type", "model_type", "model_attributes_type"),
    N_("Input should have a length of at least {min_length}"): ("too_short", "string_too_short"),
    N_("Input should have a length of at most {max_length}"): ("too_long", "string_too_long"),
    N_("Field required"): ("missing",),
    N_("Extra inputs are not permitted"): ("extra_forbidden",),
}


def system_reason(error: OSError) -> str:
    return _(_OF_THE_SYSTEM.get(error.errno or 0, "")) or error.strerror or str(error)


def validation_reason(problem: Mapping[str, Any]) -> str:
    """For one of the `errors()` of a `pydantic.ValidationError`."""
    for message, kinds in _OF_PYDANTIC.items():
        if problem["type"] in kinds:
            return _(message).format_map(
                {name: _limit(each) for name, each in problem.get("ctx", {}).items()}
            )
    return _(problem["msg"].removeprefix("Value error, "))


def _limit(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value).replace("' or '", _("' or '"))
