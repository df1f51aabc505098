"""What was read, as plain data to log and as lines to print."""

from collections import defaultdict
from typing import Any

import numpy as np

from svmlab.data.dataset import Dataset
from svmlab.data.limits import MAX_CATEGORIES
from svmlab.data.text import key
from svmlab.data.wording import counted, listed, quoted

_GROUPS = {"number": "Numbers", "date": "Dates", "category": "Categories", "dropped": "Left out"}
_PLAIN = {"number": "as numbers", "date": "as days since 1970"}


def make_report(data: Dataset, y_train: np.ndarray, y_test: np.ndarray | None) -> dict[str, Any]:
    y = y_train if y_test is None else np.concatenate([y_train, y_test])
    classes, counts = np.unique(y, return_counts=True)
    untested = [] if y_test is None else np.setdiff1d(classes, y_test).tolist()
    notes = [f"No test row has the label {listed(untested)}."] * bool(untested)
    return {
        "source": data.source,
        "rows": len(y),
        "train_rows": len(y_train),
        "test_rows": len(y) - len(y_train),
        "target": data.reading["target"]["name"],
        "classes": [
            {"label": label, "count": count}
            for label, count in zip(classes.tolist(), counts.tolist(), strict=True)
        ],
        "columns": _columns(data),
        "notes": [*data.notes, *notes],
    }


def describe(report: dict[str, Any]) -> list[str]:
    """The report in a few lines, however many columns and classes there are."""
    classes = [f"{quoted(each['label'])} {each['count']:,}" for each in report["classes"]]
    parts = f"{report['train_rows']:,} to train, {report['test_rows']:,} to test"
    return [
        f"{report['source']}: {counted(report['rows'], 'row')} ({parts})",
        f"Target {quoted(report['target'])}, {len(classes)} classes: {_shortened(classes, 30)}",
        *_column_lines(report["columns"]),
        f"Scaling: {report['scale']} ({report['scale_reason']})",
        *report["notes"],
    ]


def _columns(data: Dataset) -> list[dict[str, str]]:
    columns = data.reading["columns"]
    if columns is None:
        first, count = data.reading["first_index"], data.X.shape[1]
        name = f"x{first} to x{first + count - 1}"
        return [{"name": name, "kind": "number", "treatment": "kept sparse"}]
    missing = data.X.isna()
    gaps = missing.sum().tolist() if missing.any(axis=None) else [0] * len(columns)
    entries = [
        (column["name"], column["kind"], _treatment(data, column["name"], column["kind"], count))
        for column, count in zip(columns, gaps, strict=True)
    ]
    entries += [(name, "dropped", reason) for name, reason in data.left_out.items()]
    return [{"name": name, "kind": kind, "treatment": how} for name, kind, how in entries]


def _treatment(data: Dataset, name: str, kind: str, missing: int) -> str:
    if kind != "category":
        return f"{missing:,} missing, given the mean" if missing else _PLAIN[kind]
    spellings = data.X[name].dropna().unique()
    count = len({key(text, data.reading["case_sensitive"]) for text in spellings})
    parts = [f"{counted(count, 'value')}, one-hot"]
    parts += [f"from {len(spellings):,} spellings"] * (len(spellings) > count)
    parts += [f"all but the {MAX_CATEGORIES - 1} commonest pooled"] * (count > MAX_CATEGORIES)
    parts += [f"{missing:,} missing, a value of their own"] * bool(missing)
    return ", ".join(parts)


def _column_lines(columns: list[dict[str, str]]) -> list[str]:
    groups = defaultdict(list)
    # Columns with something to say come first, so that shortening keeps them.
    for column in sorted(columns, key=lambda column: column["treatment"] in _PLAIN.values()):
        remark = "" if column["treatment"] in _PLAIN.values() else f" ({column['treatment']})"
        groups[column["kind"]].append(quoted(column["name"]) + remark)
    return [
        f"{title}: {_shortened(groups[kind], 50 if kind == 'dropped' else 12)}"
        + ("; dataset.keep overrules this" if kind == "dropped" and _guessed(columns) else "")
        for kind, title in _GROUPS.items()
        if groups[kind]
    ]


def _guessed(columns: list[dict[str, str]]) -> bool:
    return any(c["kind"] == "dropped" and "dataset.drop" not in c["treatment"] for c in columns)


def _shortened(items: list[str], most: int) -> str:
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest
