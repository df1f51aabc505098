"""What a sweep prints and leaves in its folder."""

import io
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from svmlab.cli import terminal
from svmlab.cli.sweep.plan import command
from svmlab.errors import UserError
from svmlab.tracking.sweep_jobs import Job, Ranking, Standing, rank, rows, write_csv

_COLUMNS = {
    "custom/accuracy_test": ("Test", ".4f"),
    "custom/n_support": ("Vectors", ",.0f"),
    "custom/fit_seconds": ("Fit, s", ".3f"),
}


def one_line(job: Job) -> str:
    if job.failure:
        return f"{job.name}: FAILED: {job.failure}"
    accuracy = "" if job.score is None else f"cross-validated accuracy {job.score:.4f}, "
    return f"{job.name}: {accuracy}{job.verdict}{' (reused)' * job.reused}"


def report(jobs: Sequence[Job], flags: Sequence[str], folder: Path) -> Ranking:
    standings = rank(jobs)
    best = standings[0] if standings[0].mean() is not None else None
    rerun = command(flags, best.finished[0].overrides) if best else None
    lines = [*_table(standings), "", *_warnings(jobs)]
    if best:
        lines += [f"Best:    {best.name}, cross-validated accuracy {_score(best)}"]
        if (winner := best.finished[0]).settings.search.name != "none":
            chosen = [f"{k}={v}" for k, v in winner.params.items() if k in ("C", "kernel.gamma")]
            lines += [f"Search:  {' '.join(sorted(chosen))}, in the job {winner.name}"]
        lines += [f"Rerun:   {rerun}"]
    ranking = Ranking(jobs, best, rerun, "\n".join(lines))
    terminal.say(f"\n{ranking.text}")
    (folder / "ranking.txt").write_text(f"{ranking.text}\n", encoding="utf-8")
    write_csv(jobs, folder / "jobs.csv")
    terminal.say(f"Results: {terminal.shortest(folder)}")
    return ranking


def draw(jobs: Sequence[Job], folder: Path) -> None:
    from svmlab.stages import plots

    plots.save(_figures(jobs), folder / "plots")


def show(jobs: Sequence[Job]) -> None:
    if jobs[0].settings.plots.show:
        from svmlab.stages import plots

        try:
            plots.show(_figures(jobs))
        except UserError as error:  # no screen
            terminal.note(str(error))


def _figures(jobs: Sequence[Job]) -> dict[str, Any]:
    from pandas import DataFrame

    from svmlab.stages import plots

    table = DataFrame(rows(jobs))
    if "solver" not in jobs[0].swept:
        table["solver"] = table["solver_used"]
    return plots.sweep_figures(table, list(jobs[0].swept), title=f"{len(jobs)} jobs")


def _table(standings: Sequence[Standing]) -> list[str]:
    """As lines of text that are never wrapped, the same in the terminal and in MLflow."""
    table = Table("Rank", *standings[0].swept, box=box.SIMPLE_HEAD, show_edge=False, padding=0)
    table.padding = (0, 1, 0, 0)
    for heading in ("CV accuracy", *(heading for heading, _ in _COLUMNS.values())):
        table.add_column(heading, justify="right")
    table.add_column("Verdict")
    for place, standing in enumerate(standings, 1):
        means = [(standing.mean(name), spec) for name, (_, spec) in _COLUMNS.items()]
        table.add_row(
            "" if standing.mean() is None else str(place),
            *standing.swept.values(),
            _score(standing),
            *("" if mean is None else format(mean, spec) for mean, spec in means),
            _remarks(standing.jobs),
        )
    text = io.StringIO()
    Console(file=text, width=10_000, markup=False, emoji=False, color_system=None).print(table)
    return [line.rstrip() for line in text.getvalue().splitlines()]


def _score(standing: Standing) -> str:
    if (mean := standing.mean()) is None:
        return ""
    return f"{mean:.4f}" if standing.spread is None else f"{mean:.4f} ± {standing.spread:.4f}"


def _remarks(jobs: Sequence[Job]) -> str:
    counts = Counter("FAILED" if job.failure else job.verdict for job in jobs)
    counts["not converged"] = sum(not job.converged for job in jobs)
    counts["reused"] = sum(job.reused for job in jobs)
    n = len(jobs)
    return ", ".join(word if k == n else f"{word} ({k}/{n})" for word, k in counts.items() if k)


def _warnings(jobs: Sequence[Job]) -> list[str]:
    lines = [f"Failed:  {job.name}: {job.failure}" for job in jobs if job.failure]
    lines += [f"Check:   {job.name}: {job.doubt}" for job in jobs if job.doubt]
    for note in dict.fromkeys(note for job in jobs for note in job.notes):
        names = [job.name for job in jobs if note in job.notes]
        lines.append(
            f"Note:    {'every job' if len(names) == len(jobs) else '; '.join(names)}: {note}"
        )
    if any(job.settings.cv == 0 for job in jobs):
        lines.append("Note: jobs with cv=0 are not ranked, since test rows must choose nothing.")
    if any(name.partition(".")[0] in ("dataset", "test_size") for name in jobs[0].swept):
        lines.append("Note: the jobs differ in their data, so a higher rank may mean easier data.")
    return lines
