"""The benchmark's records as Markdown tables and a plot."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.cases import KERNEL, LINEAR, SMALL, SPARSE
from benchmarks.contenders import INTELEX, LIBLINEAR, OURS, SKLEARN

Record = dict[str, Any]
PEERS = SKLEARN, INTELEX


def table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    header = list(header)
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def _ratio(record: Record, peers: Iterable[str], figure: str) -> tuple[float, bool] | None:
    """The faster peer's time over ours, and whether that is only a lower bound."""
    tried = [record[peer] for peer in peers if peer in record]
    if times := [outcome[figure] for outcome in tried if outcome]:
        return min(times) / record[OURS][figure], False
    # A limit that our own fit comes near says nothing.
    informative = tried and figure == "fit" and record["limit"] > 2 * record[OURS]["fit"]
    return (record["limit"] / record[OURS]["fit"], True) if informative else None


def _times(value: float, bound: bool = False) -> str:
    digits = int(value < 10)
    if bound:  # a lower bound must not be rounded up
        return f"over {np.floor(value * 10**digits) / 10**digits:,.{digits}f}x"
    return f"{value:,.{digits}f}x"


def _mean(records: list[Record], peers: Iterable[str], figure: str) -> str:
    ratios = [ratio for record in records if (ratio := _ratio(record, peers, figure))]
    if not ratios:
        return "not measured"
    values, bounds = zip(*ratios, strict=True)
    return _times(np.exp(np.log(values).mean()), any(bounds))


def _worst(records: list[Record], peers: Iterable[str], figure: str) -> str:
    ratios = [(*ratio, r["name"]) for r in records if (ratio := _ratio(r, peers, figure))]
    return f"{_times(*min(ratios)[:2])} ({min(ratios)[2]})" if ratios else "not measured"


def targets(records: list[Record]) -> list[tuple[str, str, str]]:
    def counted(figure: str, *groups: str) -> list[Record]:
        slow = [r for r in records if not r[SKLEARN] or r[SKLEARN][figure] >= 0.1]
        return [record for record in slow if record["group"] in groups]

    fits, linear = counted("fit", KERNEL), counted("fit", LINEAR)
    predictions = counted("predict", KERNEL, LINEAR, SPARSE)
    small = [record for record in records if record["group"] == SMALL]
    rows = [
        ("Kernel fit: geometric mean", "15x scikit-learn", _mean(fits, [SKLEARN], "fit")),
        ("", "5x intelex", _mean(fits, [INTELEX], "fit")),
        ("Kernel fit: weakest case", "2x the faster peer", _worst(fits, PEERS, "fit")),
        ("Linear fit, dense: geometric mean", "100x the faster peer", _mean(linear, PEERS, "fit")),
        ("Linear fit, dense: weakest case", "", _worst(linear, PEERS, "fit")),
        ("Linear fit, sparse", "20x scikit-learn", _mean(counted("fit", SPARSE), [SKLEARN], "fit")),
        ("`predict`: geometric mean", "40x scikit-learn", _mean(predictions, [SKLEARN], "predict")),
        ("", "3x intelex", _mean(predictions, [INTELEX], "predict")),
        ("`predict`: weakest case", "ahead of both", _worst(predictions, PEERS, "predict")),
        ("Small fit: weakest case", "1x scikit-learn", _worst(small, [SKLEARN], "fit")),
        (
            "One row's prediction: weakest case",
            "1x scikit-learn",
            _worst(records, [SKLEARN], "predict_one"),
        ),
    ]
    ours = {record["name"]: record[OURS] for record in records}
    if {"linear, 100,000 rows", "linear, 1,000,000 rows"} <= set(ours):
        growth = ours["linear, 1,000,000 rows"]["fit"] / ours["linear, 100,000 rows"]["fit"]
        rows.append(
            (
                "Linear fit, 1,000,000 rows against 100,000",
                "15 times as long at most",
                f"{growth:.1f} times",
            )
        )
    for name, most in ("rbf, 100,000 rows", "600 MB"), ("rbf, 1,000,000 rows", "2,000 MB"):
        if name in ours:
            rows.append(
                (f"Peak memory, {name}", f"under {most}", f"{ours[name]['megabytes']:,.0f} MB")
            )
    return rows


def _cell(record: Record, contender: str) -> str:
    if contender not in record:
        return ""
    if not (outcome := record[contender]):
        return f"over {record['limit']:g} s"
    cell = "{fit:.3g} s, {megabytes:.0f} MB, {accuracy:.3f}".format(**outcome)
    return cell if outcome["violation"] is None else f"{cell}, {outcome['violation']:.1e}"


def case_row(record: Record) -> list[str]:
    ratios = [_ratio(record, [peer], figure) for figure in ("fit", "predict") for peer in PEERS]
    shown = [_times(*ratio) if ratio else "-" for ratio in ratios]
    return [
        record["name"],
        "{:,} x {:,}".format(*record["shape"]),
        ", ".join(shown[:2]),
        ", ".join(shown[2:]),
        *(_cell(record, contender) for contender in (OURS, *PEERS, LIBLINEAR)),
    ]


def cases(records: list[Record]) -> str:
    return table(
        ["Case", "Size", "Fit", "Predict", OURS, *PEERS, LIBLINEAR], map(case_row, records)
    )


def plot(records: list[Record], path: Path) -> None:
    """Fit time against rows, for each series of cases."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.8), layout="constrained")
    styles = {OURS: ("#0072B2", "o"), SKLEARN: ("#D55E00", "s"), INTELEX: ("#009E73", "^")}
    for axes, kernel in zip(figure.subplots(1, 2, sharey=True), ("rbf", "linear"), strict=True):
        series = [record for record in records if record["series"] == kernel]
        for name, (colour, marker) in styles.items():
            if points := [(r["shape"][0], r[name]["fit"]) for r in series if r.get(name)]:
                axes.loglog(*zip(*points, strict=True), color=colour, marker=marker, label=name)
        if series:
            axes.axhline(
                series[0]["limit"], color="0.5", linestyle=":", label="the peers' time limit"
            )
            axes.legend(frameon=False, loc="lower right")
        axes.set(title=f"{kernel} kernel, 20 features", xlabel="training rows")
        axes.grid(color="0.92")
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].set_ylabel("seconds to fit")
    figure.savefig(path, dpi=120)
