"""Pieces of one-line messages that quote a user's names and values."""

import difflib
from collections.abc import Iterable


def quoted(value: object, width: int = 60) -> str:
    """Quote a value on one line, with control characters escaped."""
    text = str(value)
    return repr(text if len(text) <= width else text[: width - 3] + "...")


def listed(values: Iterable[object], most: int = 6) -> str:
    values = list(values)
    rest = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(map(quoted, values[:most])) + rest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def suggestion(name: object, choices: Iterable[str]) -> str:
    """Name the choices nearest to a mistyped name, or the first few if none is near."""
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = difflib.get_close_matches(str(name).casefold(), by_folded)
    if nearest:
        return f"did you mean {' or '.join(quoted(by_folded[near]) for near in nearest)}?"
    return f"choose from {listed(by_folded.values(), 12)}"
