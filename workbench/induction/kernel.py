"""How kernels are compiled and cached. Kernels allocate nothing: Python hands them every array."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.extending import overload

from workbench.induction.cache import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

# Without reference counting (`_nrt`), passing an array to another kernel costs no atomic operation.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """A compiled function that Python calls; cached on disk wherever there is a place to write."""
    compiled = _compiled(function)
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(cache_folder())
    try:
        compiled.enable_caching()
    except RuntimeError:
        pass  # no writable folder: compile at each start
    finally:
        numba.config.CACHE_DIR = usual
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """A compiled function that only kernels call."""
    return cast(Function, _compiled(function, no_cpython_wrapper=True))


def _compiled(function: Callable[..., Any], **options: bool) -> Any:
    compiled = numba.njit(function, **_OPTIONS, **options)
    resolve = compiled.get_call_template
    # Otherwise each literal and each integer width at a call site compiles the function once more.
    compiled.get_call_template = lambda arguments, named: resolve(tuple(map(_widened, arguments)), named)
    return compiled


def _widened(kind: Any) -> Any:
    return numba.int64 if isinstance(kind, numba.types.Integer) else numba.types.unliteral(kind)


_supplied: dict[tuple[Callable[..., Any], type], Callable[..., Any]] = {}


def step(declaration: Function) -> Function:
    """Declare a step that each learner supplies. The type of the first argument picks the learner."""

    def pick(*arguments: Any) -> Callable[..., Any]:
        return _supplied[declaration, arguments[0].instance_class]

    pick.__wrapped__ = declaration  # type: ignore[attr-defined]  # lends numba the parameter names
    overload(declaration, jit_options=_OPTIONS, strict=False)(pick)
    return declaration


def supplies(declaration: Callable[..., Any], learner: type) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        _supplied[declaration, learner] = function
        return function

    return register
