"""The test for an ordinal target: do the groups lean towards different ends of the scale?

In the row-effects model, a group's chance of a class goes with exp(base[class] + slope[group] * position).
It is fitted by damped Newton steps, and compared with the model in which all slopes are equal.
"""

import math

from workbench.induction.kernel import helper
from workbench.induction.significance import Outcome
from workbench.induction.tree import Floats, Longs

MOST_CLASSES = 100  # their equations must fit in a workspace

_MOST_STEPS = 200
_FIRST_DAMPING = 1e-4
_LEAST_DAMPING = 1e-11  # the parameters are not unique, and need not be finite


@helper
def row_effects(rows: Floats, members: Longs, count: int, classes: int, spare: Floats) -> Outcome:
    stride, size, whole = classes + 1, 0, 0.0
    labels, scores, chances = spare[:classes], spare[classes:], spare[2 * classes :]
    # Each of these three holds a number for every class that is present, then for every group.
    span = classes + count
    fit, step, trial = spare[3 * classes :], spare[3 * classes + span :], spare[3 * classes + 2 * span :]
    equations = spare[3 * classes + 3 * span :]
    for label in range(classes):
        of_class = 0.0
        for member in range(count):
            of_class += rows[members[member] * stride + label]
        if of_class > 0:
            labels[size], fit[size] = label, math.log(of_class)
            size, whole = size + 1, whole + of_class
    if count < 2 or size < 2:
        return 0.0, 0.0, 0.0
    for place in range(size):
        scores[place] = (labels[place] - labels[0]) / (labels[size - 1] - labels[0]) - 0.5
    for member in range(count):
        fit[size + member] = 0.0
    labels, scores, members = labels[:size], scores[:size], members[:count]
    start = reached = _likelihood(rows, members, stride, labels, scores, fit, chances)
    damping = _FIRST_DAMPING
    for _round in range(_MOST_STEPS):
        promise = _newton_step(rows, members, stride, labels, scores, fit, chances, damping, equations, step)
        if promise <= 1e-11 * (reached - start) + 1e-14 * whole:
            break
        for index in range(size + count):
            trial[index] = fit[index] + step[index]
        found = _likelihood(rows, members, stride, labels, scores, trial, chances)
        if found - reached > promise / 8:
            fit, trial, reached, damping = trial, fit, found, max(damping / 10, _LEAST_DAMPING)
        else:
            damping *= 10
    return 2 * (reached - start), count - 1.0, 0.0


@helper
def _fill_chances(scores: Floats, fit: Floats, slope: float, chances: Floats) -> float:
    """Returns the logarithm of what they were divided by."""
    most, total = -math.inf, 0.0
    for place in range(len(scores)):
        most = max(most, fit[place] + slope * scores[place])
    for place in range(len(scores)):
        chances[place] = math.exp(fit[place] + slope * scores[place] - most)
        total += chances[place]
    for place in range(len(scores)):
        chances[place] /= total
    return most + math.log(total)


@helper
def _likelihood(
    rows: Floats, members: Longs, stride: int, labels: Floats, scores: Floats, fit: Floats, chances: Floats
) -> float:
    total = 0.0
    for member in range(len(members)):
        slope, start = fit[len(labels) + member], members[member] * stride
        divisor = _fill_chances(scores, fit, slope, chances)
        for place in range(len(labels)):
            total += rows[start + int(labels[place])] * (fit[place] + slope * scores[place] - divisor)
    return total


@helper
def _newton_step(
    rows: Floats,
    members: Longs,
    stride: int,
    labels: Floats,
    scores: Floats,
    fit: Floats,
    chances: Floats,
    damping: float,
    equations: Floats,
    step: Floats,
) -> float:
    """Slopes do not act on one another, so they are eliminated first. Returns twice the gain to expect."""
    size, promise = len(labels), 0.0
    for first in range(size):
        step[first] = 0.0
        for second in range(size):
            equations[first * size + second] = 0.0
    for is_solved in False, True:
        for member in range(len(members)):
            start = members[member] * stride
            weight, mean, spread, pull = rows[start + stride - 1], 0.0, damping, 0.0
            _fill_chances(scores, fit, fit[size + member], chances)
            for place in range(size):
                mean += chances[place] * scores[place]
            for place in range(size):
                spread += chances[place] * (scores[place] - mean) ** 2
                pull += rows[start + int(labels[place])] / weight * (scores[place] - mean)
            step[size + member] = pull / spread
            promise += weight * pull * pull / spread * is_solved
            for first in range(size):
                link = chances[first] * (scores[first] - mean) / spread
                if is_solved:
                    step[size + member] -= link * step[first]
                    continue
                step[first] += rows[start + int(labels[first])] - weight * (chances[first] + link * pull)
                equations[first * size + first] += weight * (chances[first] + damping)
                for second in range(size):
                    shared = chances[first] + link * (scores[second] - mean)
                    equations[first * size + second] -= weight * chances[second] * shared
        if not is_solved:
            promise = _solve(equations, step, size)
    return promise


@helper
def _solve(equations: Floats, sides: Floats, size: int) -> float:
    """Replace the right-hand sides of a positive definite system by its solution; returns their product."""
    product = 0.0
    for pivot in range(size):
        product += sides[pivot] ** 2 / equations[pivot * size + pivot]
        for row in range(pivot + 1, size):
            factor = equations[row * size + pivot] / equations[pivot * size + pivot]
            sides[row] -= factor * sides[pivot]
            for column in range(pivot + 1, size):
                equations[row * size + column] -= factor * equations[pivot * size + column]
    for row in range(size - 1, -1, -1):
        for column in range(row + 1, size):
            sides[row] -= equations[row * size + column] * sides[column]
        sides[row] /= equations[row * size + row]
    return product
