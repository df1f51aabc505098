"""Checks of single settings. Each returns the value to use, or raises what it expected."""

import codecs
import math
from collections.abc import Callable, Sequence
from typing import Any

Check = Callable[[Any], Any]


def whole(low: int, high: float = math.inf) -> Check:
    def check(value: Any) -> int:
        if not (_is_number(value) and low <= value <= high and value == int(value)):
            raise ValueError(f"a whole number {_span(low, high)}")
        return int(value)

    return check


def real(low: float = -math.inf, high: float = math.inf) -> Check:
    def check(value: Any) -> float:
        if not (_is_number(value) and low <= value <= high):
            raise ValueError(f"a number {_span(low, high)}".strip())
        return float(value)

    return check


def one_or_list(check: Check) -> Check:
    return lambda value: [check(item) for item in value] if _is_list(value) else check(value)


def list_of(check: Check) -> Check:
    return lambda value: [check(item) for item in (value if _is_list(value) else [value])]


def one_of(*choices: str, aliases: dict[str, str] | None = None) -> Check:
    def check(value: Any) -> str:
        choice = str(value).lower()
        choice = (aliases or {}).get(choice, choice)
        if choice not in choices:
            raise ValueError(f"one of {', '.join(choices)}")
        return choice

    return check


def flag(value: Any) -> bool:
    return one_of("true", "false")(value) == "true"


def text(value: Any) -> str:
    """YAML reads a name such as 2024 as a number; it is still a name."""
    if _is_list(value) or isinstance(value, dict) or value in (None, ""):
        raise ValueError("one name or value")
    return str(value)


def count(value: Any) -> int:
    return whole(0)(int(value) if str(value).isdecimal() else value)


def character(value: Any) -> str:
    named = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
    value = named.get(str(value), str(value))
    if len(value) != 1 or not value.isascii() or value in '\0\r\n"':
        raise ValueError("one character, or tab, space, comma or semicolon")
    return value


def encoding(value: Any) -> str:
    try:
        "a".encode(str(value))
    except LookupError:
        raise ValueError("a text encoding, such as utf-8 or cp1252") from None
    return codecs.lookup(str(value)).name


def date_format(value: Any) -> str:
    if "%" not in text(value):
        raise ValueError("a strptime format, such as %d/%m/%Y")
    return str(value)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def _is_list(value: Any) -> bool:
    return isinstance(value, Sequence) and not isinstance(value, str)


def _span(low: float, high: float) -> str:
    if high < math.inf:
        return f"from {low:,} to {high:,}"
    return f"of at least {low:,}" if low > -math.inf else ""
