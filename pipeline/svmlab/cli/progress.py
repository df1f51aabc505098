"""Progress on standard error: one live line on a terminal, and a line now and then in a log."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.live import Live
from rich.text import Text

from svmlab.stages.graph import STAGES, Report

LIVE_SECONDS = 0.25
LOG_SECONDS = 5.0


@contextmanager
def watch(stage: str, folder: Path) -> Iterator[Report]:
    console, activity = Console(stderr=True), STAGES[stage].activity
    started = shown = time.monotonic()

    def report(detail: str) -> None:
        nonlocal shown
        # In a log, the lines grow rarer the longer a step takes.
        interval = LIVE_SECONDS if console.is_terminal else max(LOG_SECONDS, (shown - started) / 2)
        if (now := time.monotonic()) - shown >= interval:
            shown, line = now, Text(f"{activity}: {now - started:.0f} s, {detail}", style="dim")
            if console.is_terminal:
                live.update(line, refresh=True)
            else:
                console.print(line, soft_wrap=True)

    # Without a thread to refresh it, the line costs a timed fit next to nothing.
    first = Text(f"{activity}...", style="dim")
    live = Live(first, console=console, auto_refresh=False, transient=True, redirect_stdout=False)
    if console.is_terminal:
        live.start(refresh=True)
    try:
        yield report
    finally:
        live.stop()
