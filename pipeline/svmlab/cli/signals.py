"""Stop on SIGTERM and SIGHUP as on Ctrl-C: by an exception, so that open runs are closed."""

import os
import signal
import sys
import threading
import time
from typing import Any

_STOPPING = [s for s in signal.Signals if s.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def catch_signals() -> list[int]:
    """Return a list that gathers them, since libraries turn an interrupt into other errors."""
    received: list[int] = []
    report = sys.unraisablehook

    def interrupt(number: int, frame: Any) -> None:
        received.append(number)
        raise KeyboardInterrupt

    def repeat(lost: Any) -> None:
        """Python drops an exception in a destructor, or in a callback of Numba's compiler."""
        if not received:
            report(lost)
        elif issubclass(lost.exc_type, KeyboardInterrupt):
            timer = threading.Timer(0.05, os.kill, (os.getpid(), received[-1]))
            timer.daemon = True
            timer.start()

    sys.unraisablehook = repeat
    for number in _STOPPING:
        if signal.getsignal(number) != signal.SIG_IGN:  # as `nohup` leaves SIGHUP
            signal.signal(number, interrupt)
    return received


def stop_with_caller() -> None:
    """Stop when the program that started this command ends, with or without a shell between."""
    import psutil

    caller = psutil.Process().parent()
    if caller.cmdline()[-2:] == ["-c", " ".join(["svmlab", *sys.argv[1:]])]:
        caller = caller.parent()

    def is_alive() -> bool:
        try:
            return caller.is_running() and caller.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    def watch() -> None:
        while is_alive():
            time.sleep(0.2)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()
