"""Measure svmlab beside its peers, and write tables and a plot. Run nothing else meanwhile."""

import argparse
import json
import re
from collections.abc import Callable
from importlib import import_module
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from benchmarks import cases, classifiers, library, report
from svmlab.tracking import provenance

_PARTS = "classifiers", "cvxopt", "start-up", "threads", "search", "pipeline", "sweep"


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder of the public data sets")
    parser.add_argument("--quick", action="store_true", help="only some classifier cases")
    parser.add_argument("--cases", default="", help="only cases whose names match this pattern")
    parser.add_argument("--parts", nargs="*", choices=_PARTS, help="only these parts")
    parser.add_argument("--limit", type=float, default=60, help="a peer's seconds for one fit")
    parser.add_argument("--out", type=Path, default=Path("outputs/benchmark"))
    parser.add_argument(
        "--keep", action="store_true", help="keep earlier results that are not rerun"
    )
    return parser.parse_args()


def _machine() -> str:
    packages = {"numba", "numpy", "scikit-learn", "scikit-learn-intelex"}
    versions = sorted(f"{d.name} {d.version}" for d in distributions() if d.name in packages)
    facts = provenance.software_and_machine()
    blas = sorted({f"{pool['internal_api']} for {pool['architecture']}" for pool in facts["blas"]})
    return f"{facts['cpu']}, {facts['cores']} cores; {', '.join(versions + blas)}"


def main() -> None:
    options = _options()
    parts = options.parts
    if parts is None:
        parts = _PARTS[:1] if options.quick or options.cases else _PARTS
    options.out.mkdir(parents=True, exist_ok=True)
    stored = options.out / "results.json"
    results: dict[str, Any] = {"cases": {}, "parts": {}}
    if options.keep and stored.exists():
        results = json.loads(stored.read_text())

    known = cases.generated_cases() + (cases.public_cases(options.data) if options.data else [])
    chosen = [
        c for c in known if re.search(options.cases, c.name) and (c.quick or not options.quick)
    ]
    for record in classifiers.compare(chosen if "classifiers" in parts else [], options.limit):
        print(*report.case_row(record), sep=" | ", flush=True)
        results["cases"][record["name"]] = record
        stored.write_text(json.dumps(results))
    others: dict[str, Callable[[], list[library.Row]]] = {
        "cvxopt": library.cvxopt,
        "start-up": library.start_up,
        "threads": library.threads,
        "search": lambda: library.search(options.data),
        "pipeline": lambda: import_module("benchmarks.pipeline").measure(),
        "sweep": lambda: import_module("benchmarks.sweep").measure(),
    }
    for part in filter(parts.__contains__, others):
        results["parts"][part] = others[part]()
        stored.write_text(json.dumps(results))

    records = [results["cases"][case.name] for case in known if case.name in results["cases"]]
    rows = report.targets(records) + [
        row for part in others for row in results["parts"].get(part, [])
    ]
    summary = report.table(["Work", "Target", "Measured"], rows)
    (options.out / "results.md").write_text(
        f"{_machine()}\n\n{summary}\n\n{report.cases(records)}\n"
    )
    report.plot(records, options.out / "scaling.png")
    print(f"\n{summary}\n\nAll results are in {options.out}.")


if __name__ == "__main__":
    main()
