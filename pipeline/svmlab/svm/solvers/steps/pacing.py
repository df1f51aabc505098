"""When to try a Newton step, and when to give up. Both go by counted work, never by the clock."""

import numpy as np

from svmlab.svm.solvers.steps.active import ActiveSet, Step


class NewtonPace:
    """Newton gets a turn when pairs have spent a multiple of its cost: less often if it loses."""

    def __init__(self, at_once: bool) -> None:
        self._patience, self._pair_rate = 2.0, 0.0
        self._steps = self._work = np.inf if at_once else 0.0

    def is_due(self, active: ActiveSet) -> bool:
        # A step on part of the free rows seldom pays, unless it has just done so.
        doubtful = active.newton_size < active.n_free and self._patience >= 2
        crawl = 30 * active.n_free if doubtful else 6 * active.newton_size + 1000
        return (
            active.n_free > 2
            and self._steps > crawl
            and self._work > self._patience * active.newton_cost()
        )

    def after_pairs(self, step: Step) -> None:
        self._steps, self._work = self._steps + step.iterations, self._work + step.work
        self._pair_rate = step.gain / step.work

    def after_newton(self, step: Step) -> None:
        won = step.gain / step.work > self._pair_rate
        self._patience = max(self._patience / 2, 0.1) if won else self._patience * 2
        self._steps = self._work = 0.0


class Watchdog:
    """Past far more work than a healthy fit needs, each doubling of it must show progress."""

    def __init__(self, matrix_cost: float) -> None:
        self._next_review = 3e9 + 100 * matrix_cost
        self._least = self._reviewed_violation = np.inf
        self._reviewed_objective = 0.0
        self.stalled = False

    def observe(self, work: float, objective: float, violation: float) -> None:
        self._least = min(self._least, violation)
        if work > self._next_review:
            closer = self._least < self._reviewed_violation / 2
            higher = objective - self._reviewed_objective > 1e-3 * abs(objective)
            self.stalled = not (closer or higher)
            self._reviewed_violation, self._reviewed_objective = self._least, objective
            self._next_review *= 2
