"""When to give up. It goes by counted work, never by the clock."""

import numpy as np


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
