"""A sweep's jobs, their ranking and their table."""

import csv
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from svmlab.stages.settings import Settings
from svmlab.tracking import Record
from svmlab.tracking.spreadsheet import as_text

SCORE = "custom/accuracy_cv"


def _name(swept: Mapping[str, str]) -> str:
    return " ".join(f"{name}={value}" for name, value in swept.items()) or "the given settings"


@dataclass
class Job:
    overrides: tuple[str, ...]
    swept: dict[str, str]
    settings: Settings
    fingerprint: str
    # The rest is known once it has ended.
    metrics: Mapping[str, float] = field(default_factory=dict)
    params: Mapping[str, str] = field(default_factory=dict)
    verdict: str = ""
    reason: str = ""
    solver: str | None = None
    converged: bool = True
    notes: Sequence[str] = ()
    reused: bool = False
    failure: str = ""
    run_id: str = ""

    def take(self, record: Record) -> None:
        self.metrics = {name: float(value) for name, value in record["metrics"].items()}
        self.verdict, self.reason, self.solver = (
            record[k] for k in ("verdict", "reason", "solver")
        )
        self.converged, self.reused = record["converged"], "fit_custom" in record["reused"]
        self.notes, self.params = record["notes"], record["params"]

    @property
    def name(self) -> str:
        return _name(self.swept)

    @property
    def has_ended(self) -> bool:
        return bool(self.verdict or self.failure)

    @property
    def score(self) -> float | None:
        return self.metrics.get(SCORE)

    @property
    def doubt(self) -> str:
        """Why a finished job's result needs a second look, if it does."""
        expected = "not_compared" if self.settings.reference.name == "none" else "agree"
        doubts = [] if self.converged else ["our fit did not converge"]
        if self.verdict not in ("", expected):
            doubts.append(f"{self.verdict} ({self.reason})")
        return "; ".join(doubts)


@dataclass(frozen=True)
class Standing:
    """Jobs that differ in their seed alone. A seed is not a choice, so none of them wins."""

    swept: dict[str, str]
    jobs: list[Job]

    @property
    def name(self) -> str:
        return _name(self.swept)

    @property
    def finished(self) -> list[Job]:
        return [job for job in self.jobs if not job.failure]

    def mean(self, metric: str = SCORE) -> float | None:
        values = self._values(metric)
        return sum(values) / len(values) if values else None

    @property
    def spread(self) -> float | None:
        return statistics.stdev(scores) if len(scores := self._values(SCORE)) > 1 else None

    def _values(self, metric: str) -> list[float]:
        return [job.metrics[metric] for job in self.jobs if metric in job.metrics]


@dataclass(frozen=True)
class Ranking:
    jobs: Sequence[Job]
    best: Standing | None
    rerun: str | None  # the command
    text: str


def rank(jobs: Sequence[Job]) -> list[Standing]:
    """Best first. The earlier job wins a tie, and those without a score come last."""
    standings: dict[tuple, Standing] = {}
    for job in jobs:
        swept = {name: value for name, value in job.swept.items() if name != "seed"}
        standings.setdefault(tuple(swept.items()), Standing(swept, [])).jobs.append(job)
    return sorted(standings.values(), key=lambda s: 1 if (mean := s.mean()) is None else -mean)


def rows(jobs: Sequence[Job]) -> list[dict[str, Any]]:
    standings = [standing for standing in rank(jobs) if standing.mean() is not None]
    places = {job.overrides: n for n, s in enumerate(standings, 1) for job in s.finished}
    return [
        {
            "rank": places.get(job.overrides),
            **job.swept,
            "status": "FAILED" if job.failure else "FINISHED",
            SCORE: job.score,
            "verdict": job.verdict or None,
            "reason": job.failure or job.reason,
            "solver_used": job.solver,
            "converged": None if job.failure else job.converged,
            "reused": job.reused,
            "run_id": job.run_id,
            **dict(sorted(job.metrics.items())),
        }
        for job in jobs
    ]


def write_csv(jobs: Sequence[Job], path: Path) -> None:
    table = rows(jobs)
    columns = list(dict.fromkeys(name for row in table for name in row))
    lines: list[list[Any]] = [columns, *([row.get(name) for name in columns] for row in table)]
    # Without the byte-order mark, Excel misreads accents.
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        for line in lines:
            csv.writer(file).writerow(as_text(v) if isinstance(v, str) else v for v in line)
