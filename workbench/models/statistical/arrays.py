"""Arrays of numbers in JSON, and the checks that make a stranger's safe to use."""

from typing import Annotated, Any

import numpy as np
from pydantic import PlainSerializer, PlainValidator

from workbench.induction.tree import Floats
from workbench.language import N_


def _parsed(stored: Any) -> Floats:
    given = np.asarray(stored)
    require(
        given.dtype.kind in "if" and np.isfinite(given).all(), N_("an array does not hold usable numbers")
    )
    # One memory layout, so that sums run in the same order before saving and after.
    return np.ascontiguousarray(given, float)


Array = Annotated[Floats, PlainValidator(_parsed), PlainSerializer(lambda array: array.tolist())]


def require(holds: Any, fault: str = N_("its parts do not match")) -> None:
    if not holds:
        raise ValueError(fault)


def softmax(scores: Floats) -> Floats:
    """Each row of log-odds as probabilities."""
    # NumPy reduces along short rows slowly, so classes go first.
    powers = np.array(scores.T, order="C")
    powers -= powers.max(axis=0)
    np.exp(powers, out=powers)
    powers /= powers.sum(axis=0)
    return powers.T


def against_first(scores: Floats) -> Floats:
    """Probabilities, from the log-odds of every class but the first against the first."""
    return softmax(np.vstack([np.zeros(len(scores)), scores.T]).T)


def sample_rows(count: int, most: int) -> np.ndarray:
    """The positions, in order, of a repeatable random sample of at most so many records."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))
