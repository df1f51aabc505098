"""Ascent on one coefficient at a time, with the equality sum(c) = 0 as a penalty and a multiplier.

The function raised is  t'c - c'Kc / 2 - b sum(c) - penalty sum(c)^2 / 2.  After each pass,
b += penalty sum(c), so that b ends as the intercept.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from svmlab.svm.compute.compiling import compiled
from svmlab.svm.compute.rows import Array, Rows, add_row, combine, dot
from svmlab.svm.control import Control
from svmlab.svm.problem import Problem


class Schedule(NamedTuple):
    step: float  # 0 for the best step along each coordinate
    penalty_growth: float
    shuffle: bool
    multiplier: bool


def ascend(
    problem: Problem,
    control: Control,
    coef: Array,
    data: Rows,
    diagonal: Array,
    penalty: float,
    schedule: Schedule,
    most_passes: int,
) -> Iterator[tuple[float, float]]:
    """Improve `coef` in place. After each few passes, yield their violation and their cycles.

    Dense `data` is the problem's kernel matrix. Sparse `data` is the training rows of a linear
    kernel, for which keeping w is cheaper than keeping Kc.
    """
    rows = problem.rows if data.is_sparse else np.arange(len(coef))
    image = combine(data, rows, coef)  # Kc for a kernel matrix; w for training rows
    dials, box = np.array([0.0, penalty]), np.array([problem.lower, problem.upper])
    done, batch = 0, 1
    while done < most_passes and not control.exhausted:
        problem.gram.team.check()
        passes = control.allowance(min(batch, most_passes - done))
        seed = (control.seed + done) % 2**32
        violation, objective, work = _passes(
            data, rows, diagonal, problem.signs, box, coef, image, dials, schedule, passes, seed
        )
        done, control.iterations = done + passes, control.iterations + passes
        batch = max(1, min(done // 8, int(1e8 * passes / work)))
        control.report(objective, violation)
        yield violation, work


@compiled()
def _passes(
    data: Rows,
    rows: Array,
    diagonal: Array,
    signs: Array,
    box: Array,
    coef: Array,
    image: Array,
    dials: Array,
    schedule: Schedule,
    passes: int,
    seed: int,
) -> tuple[float, float, float]:
    np.random.seed(seed)  # noqa: NPY002 (Numba's generator, which is this thread's own)
    n, (intercept, penalty) = len(rows), dials
    order, excess, moves = np.arange(n), coef.sum(), 0
    top = bottom = objective = 0.0
    for _ in range(passes):
        top, bottom, objective = -np.inf, np.inf, 0.0
        for k in range(n):
            if schedule.shuffle:
                other = np.random.randint(k, n)  # noqa: NPY002
                order[k], order[other] = order[other], order[k]
            i = order[k]
            gradient = signs[i] - (dot(data, rows[i], image) if data.is_sparse else image[i])
            objective += coef[i] * (signs[i] + gradient) / 2
            top = max(top, gradient if coef[i] < box[1, i] else -np.inf)
            bottom = min(bottom, gradient if coef[i] > box[0, i] else np.inf)
            step = schedule.step or 1 / max(abs(diagonal[i]) + penalty, 1e-300)
            wanted = coef[i] + step * (gradient - intercept - penalty * excess)
            value = min(max(wanted, box[0, i]), box[1, i])
            if value != coef[i]:
                add_row(data, rows[i], value - coef[i], image)
                excess, coef[i], moves = excess + (value - coef[i]), value, moves + 1
        if schedule.multiplier:
            intercept += penalty * excess
        penalty += schedule.penalty_growth * n * excess**2 / 2
    dials[0], dials[1] = intercept, penalty
    row_cost = 4 * data.longest if data.is_sparse else data.width / 2
    return max(top - bottom, 0.0), objective, 50.0 * n * passes + moves * row_cost
