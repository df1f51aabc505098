"""The classifiers side by side on every case."""

from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

from benchmarks import contenders
from benchmarks.cases import Case
from benchmarks.contenders import INTELEX, LIBLINEAR, OURS, SKLEARN
from svmlab.svm import SVC, adopt


def compare(cases: list[Case], limit: float) -> Iterator[dict[str, Any]]:
    """A record for each case. A contender that passed the limit has None in it."""
    hopeless = set()  # a peer that passes the limit on fewer rows is not tried on more
    for case in cases:
        data = case.load()
        record: dict[str, Any] = {
            "name": case.name,
            "group": case.group,
            "series": case.series,
            "shape": data.X.shape,
            "limit": limit,
        }
        names = [OURS, SKLEARN] + [INTELEX] * bool(find_spec("sklearnex"))
        for name in names + [LIBLINEAR] * (case.settings.get("kernel") == "linear"):
            record[name] = None
            if (name, case.series) in hopeless:
                continue
            outcome = contenders.measure(name, case.settings, data, limit)
            if outcome is None:
                hopeless.add((name, case.series or case.name))
                continue
            figures = outcome._asdict()
            violation = figures.pop("solution")
            if isinstance(violation, tuple):
                violation = adopt(
                    SVC(**case.settings), data.X, data.y, *violation
                ).kkt_violation_.max()
            record[name] = figures | {"violation": violation}
        yield record
