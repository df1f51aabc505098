"""Keep users' text from becoming a formula when a CSV file is opened in a spreadsheet."""

import re

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)


def as_text(cell: str) -> str:
    """Prefix the apostrophe that marks text. Numbers such as -1, and a lone sign, stay."""
    is_plain = cell in ("+", "-") or _NUMBER.fullmatch(cell)
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) and not is_plain
    return f"'{cell}" if is_formula else cell
