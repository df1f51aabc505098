"""A sweep's table of jobs, as levels of settings and columns of numbers."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from svmlab.stages.plots.scores import Setting
from svmlab.stages.plots.words import distinct, number, plain

if TYPE_CHECKING:
    from pandas import DataFrame, Series

_UNUSED = "n/a"  # Such as a linear kernel's gamma.


class Jobs:
    def __init__(self, table: "DataFrame", swept: Sequence[str]) -> None:
        self._table = table
        self.failed = self.texts("status", "FINISHED") != "FINISHED"
        self.settings: dict[str, Setting] = {}
        self.levels: dict[str, np.ndarray] = {}  # Each job's position among a setting's levels.
        for name in swept:
            self.settings[name], self.levels[name] = _setting(name, table[name])

    def __len__(self) -> int:
        return len(self._table)

    def numbers(self, column: str) -> np.ndarray:
        """NaN where a job failed, or did not measure it."""
        if column not in self._table:
            return np.full(len(self), np.nan)
        values = self._table[column].to_numpy(dtype=float, na_value=np.nan)
        return np.where(self.failed | ~np.isfinite(values), np.nan, values)

    def texts(self, column: str, default: str) -> np.ndarray:
        if column not in self._table:
            return np.full(len(self), default)
        return self._table[column].to_numpy(dtype=object, na_value=default).astype(str)

    def varied(self, *ignored: str) -> list[str]:
        """The settings that take several values."""
        names = [name for name, setting in self.settings.items() if len(setting.levels) > 1]
        return [name for name in names if name not in ignored]

    def combine(self, names: Sequence[str]) -> tuple[list[str], np.ndarray]:
        """The combinations of these settings that occur, by name, and each job's position."""
        if not names:
            return ["all jobs"], np.zeros(len(self), dtype=int)
        table = np.column_stack([self.levels[name] for name in names])
        combinations, positions = np.unique(table, axis=0, return_inverse=True)
        labels = [", ".join(filter(None, map(self._phrase, names, row))) for row in combinations]
        return distinct(labels, 60), positions

    def rows(self, names: Sequence[str], limit: int) -> tuple[list[str], np.ndarray]:
        """As `combine`, leaving out the last settings while there are too many combinations."""
        labels, positions = self.combine(names)
        crowded = len(labels) > limit and len(names) > 1
        return self.rows(names[:-1], limit) if crowded else (labels, positions)

    def _phrase(self, name: str, level: int) -> str:
        text = self.settings[name].levels[level]
        if text == _UNUSED:
            return ""
        if name in ("kernel", "solver"):
            return text
        return f"{plain(name).rpartition('.')[2]}={text}"


def _setting(name: str, column: "Series") -> tuple[Setting, np.ndarray]:
    """Numbers in rising order, then words in the order of the sweep."""
    values = [_value(cell) for cell in column.to_numpy(dtype=object, na_value=_UNUSED)]
    numbers = sorted({value for value in values if isinstance(value, float)})
    words = list(dict.fromkeys(value for value in values if isinstance(value, str)))
    positions = {value: i for i, value in enumerate([*numbers, *words])}
    for digits in (4, 6, 17):
        spelled = [number(value, digits) for value in numbers]
        if len(set(spelled)) == len(spelled):
            break
    setting = Setting(
        plain(name, 40), spelled + distinct(words), None if words else np.array(numbers)
    )
    return setting, np.array([positions[value] for value in values], dtype=int)


def _value(cell: object) -> float | str:
    try:
        value = float(str(cell))
    except ValueError:
        return str(cell)
    return str(cell) if np.isnan(value) else value
