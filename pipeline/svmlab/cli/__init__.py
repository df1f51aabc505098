"""The `svmlab` command. A subcommand's module is imported only when it runs, so help is instant."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from svmlab.cli.parser import parse
from svmlab.cli.signals import catch_signals, stop_with_caller
from svmlab.errors import UserError, one_line

SIGNALLED = 128  # a shell's exit status after a signal is this plus its number


def main(argv: Sequence[str] | None = None) -> int:
    if argv is not None:  # called by a program, whose process this is
        return _dispatch(argv, [])
    gc.set_threshold(100_000)  # by default it walks the libraries' objects again and again
    if "DVC_STAGE" in os.environ and sys.argv[1:2] == ["stage"]:
        stop_with_caller()  # a killed DVC leaves its stage running, even during the imports
    try:
        return _dispatch(sys.argv[1:], catch_signals())
    finally:
        gc.freeze()  # and once more at exit


def _dispatch(argv: Sequence[str], signals: list[int]) -> int:
    try:
        arguments = parse(argv)
        return import_module(f"svmlab.cli.{arguments.command}").main(arguments) or 0
    except BaseException as error:
        if signals or isinstance(error, KeyboardInterrupt):
            print("Interrupted. Finished steps are kept, and will be reused.", file=sys.stderr)
            return SIGNALLED + (signals[0] if signals else signal.SIGINT)
        if isinstance(error, BrokenPipeError):  # as after `| head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the last flush
            return 1
        if not isinstance(error, UserError | OSError):
            raise
        print(f"Error: {one_line(error)}", file=sys.stderr)
        return 1
