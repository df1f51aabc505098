"""Users' labels and our numbers, as short lines of text."""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import SupportsInt

from svmlab.stages.plots.lettering import has_glyph

_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def plain(label: object, limit: int = 24) -> str:
    """One line of at most `limit` characters. Those that no font has are spelled as codes."""
    text = unicodedata.normalize("NFC", " ".join(str(label).split())) or "(blank)"
    text = "".join(c if c.isprintable() and has_glyph(c) else ascii(c)[1:-1] for c in text)
    if len(text) <= limit:
        return text
    tail = limit // 3  # Long labels often differ only at their end.
    return f"{text[: limit - tail - 1]}…{text[-tail:]}"


def distinct(labels: Iterable[object], limit: int = 24) -> list[str]:
    """Plain labels, numbered where shortening made them alike."""
    texts = [plain(label, limit) for label in labels]
    uses = Counter(texts)
    return [f"{text} [{i}]" if uses[text] > 1 else text for i, text in enumerate(texts, 1)]


def power(base: int, exponent: int) -> str:
    return f"{base}{str(exponent).translate(_SUPERSCRIPT)}"


def number(value: float, digits: int = 3) -> str:
    """`value` to so many significant digits, with a power of ten only if very large or small."""
    if not math.isfinite(value):
        return f"{value}".replace("inf", "∞").replace("-", "\N{MINUS SIGN}")
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    if -4 < int(exponent) < max(digits, 6):
        text = f"{value + 0.0:,.{max(digits - 1 - int(exponent), 0)}f}"
        text = text.rstrip("0").rstrip(".") if "." in text else text
    else:
        factor = f"{float(mantissa):.{digits}g}\N{MULTIPLICATION SIGN}"
        text = ("" if float(mantissa) == 1 else factor) + power(10, int(exponent))
    return text.replace("-", "\N{MINUS SIGN}")


def counted(count: SupportsInt, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
