"""From settings to a split."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from svmlab.data.catalog import DATASETS
from svmlab.data.dataset import Dataset, Rows
from svmlab.data.limits import MAX_CATEGORIES, check_shape
from svmlab.data.report import make_report
from svmlab.data.scaling import choose_scale
from svmlab.data.settings import SCALES, resolve_settings
from svmlab.data.sources import load
from svmlab.data.split import Split, draw_test_rows, take_rows
from svmlab.data.wording import quoted, suggestion
from svmlab.errors import UserError


def load_split(dataset: Mapping[str, Any], *, test_size: float, seed: int, scale: str) -> Split:
    """Load a data set and part it. A test file takes the place of `test_size`."""
    if scale not in SCALES:
        raise UserError(f"there is no scale {quoted(scale)}; {suggestion(scale, SCALES)}")
    if not 0 <= test_size < 1:
        raise UserError(f"test_size must be at least 0 and less than 1, not {test_size}")
    settings = resolve_settings(dataset, seed)
    data = load(settings)
    X_train, y_train, X_test, y_test = _part(data, test_size, seed)
    _check_encoded_size(data, X_train)
    scale, reason = choose_scale(scale, X_train, DATASETS[settings["name"]].generated)
    report = make_report(data, y_train, y_test) | {"scale": scale, "scale_reason": reason}
    return Split(X_train, y_train, X_test, y_test, scale, data.reading, report)


def _part(
    data: Dataset, test_size: float, seed: int
) -> tuple[Rows, np.ndarray, Rows | None, np.ndarray | None]:
    if data.test is not None:
        return data.X, data.y, *data.test
    is_test = draw_test_rows(data.y, test_size, seed)
    if not is_test.any():
        return data.X, data.y, None, None
    train, test = np.flatnonzero(~is_test), np.flatnonzero(is_test)
    return take_rows(data.X, train), data.y[train], take_rows(data.X, test), data.y[test]


def _check_encoded_size(data: Dataset, X: Rows) -> None:
    if columns := data.reading["columns"]:
        encoded = [column["name"] for column in columns if column["kind"] == "category"]
        width = sum(min(X[name].nunique(), MAX_CATEGORIES) - 1 for name in encoded) + len(columns)
        check_shape(f"{data.source} with its categories encoded", X.shape[0], width)
