"""Large arrays, taken straight from the system: the allocator would keep each thread's freed ones."""

import math
import mmap
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_HUGE_PAGE = 1 << 21
_BYTES_WORTH_A_HUGE_PAGE = 1 << 18  # touching this much in small pages takes as long as clearing one


def sparse(dtype: DTypeLike, *shape: int) -> NDArray[Any]:
    """An array that is used in patches, so in small pages: a page takes no memory until it is touched."""
    return _mapped(dtype, shape, _HUGE_PAGE, None)


def roomy(dtype: DTypeLike, *shape: int) -> NDArray[Any]:
    """An array that is used from its start, perhaps not far."""
    return _mapped(dtype, shape, _HUGE_PAGE, _BYTES_WORTH_A_HUGE_PAGE)


def filling(dtype: DTypeLike, *shape: int) -> NDArray[Any]:
    """An array that is about to be filled."""
    return _mapped(dtype, shape, 2 * _HUGE_PAGE, 0)


def _mapped(dtype: DTypeLike, shape: tuple[int, ...], least: int, huge_from: int | None) -> NDArray[Any]:
    count = math.prod(shape)
    size = count * np.dtype(dtype).itemsize
    if size < least:
        return np.empty(shape, dtype)
    try:
        pages = mmap.mmap(-1, size + _HUGE_PAGE, access=mmap.ACCESS_COPY)
    except OSError as error:
        raise MemoryError from error
    start = 0
    if huge_from is not None:
        start = -(np.frombuffer(pages, np.uint8).ctypes.data + huge_from) % _HUGE_PAGE
        with suppress(AttributeError, OSError):  # only Linux has them, and not every kernel
            pages.madvise(mmap.MADV_HUGEPAGE, start + huge_from, size - huge_from)
    return np.frombuffer(pages, dtype, count, start).reshape(shape)


def copy_into(target: NDArray[Any], source: NDArray[Any]) -> NDArray[Any]:
    """Copy to the start of the target, as bytes: NumPy would copy records field by field."""
    target[: len(source)].view(np.uint8)[...] = np.ascontiguousarray(source).view(np.uint8)
    return target


def copied(source: NDArray[Any]) -> NDArray[Any]:
    return copy_into(filling(source.dtype, *source.shape), source)
