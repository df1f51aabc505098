"""The `svmlab` command. A subcommand's module is imported only when it runs, so help is instant."""

import gc
import sys
from collections.abc import Sequence
from importlib import import_module

from svmlab.cli.parser import parse
from svmlab.errors import UserError


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parse(sys.argv[1:] if argv is None else argv)
    is_whole_process = argv is None
    if is_whole_process:
        gc.set_threshold(100_000)  # by default it walks the libraries' objects again and again
    try:
        return import_module(f"svmlab.cli.{arguments.command}").main(arguments) or 0
    except UserError as error:
        print(f"Error: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted. Finished steps are kept, and will be reused.", file=sys.stderr)
        return 130
    finally:
        if is_whole_process:
            gc.freeze()  # and once more at exit
