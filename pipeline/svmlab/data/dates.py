"""Read dates and times in any common spelling, never guessing which number is the day."""

import re
from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from svmlab.data.wording import quoted
from svmlab.errors import UserError

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_YEAR_LAST = r"^(\d{1,2})([./-]) ?(\d{1,2})[./-] ?(\d{4}|\d\d)\b"
_YEAR_FIRST = r"^\d{4}(?:[./-]\d{1,2}[./-]\d{1,2}(?:$|[ T,])|-(?:0[1-9]|1[0-2])$)|^\d{8}T\d{4}"
_CLOCK = r"^(\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm])?)$"
_CJK = r"^(\d{4})[年년] ?(\d{1,2})[月월] ?(\d{1,2})[日일]"
# A month's name counts only with a year: the parser would fill in a missing one.
_NAMED = rf"\d\d?[ ./-]*{_MONTH}[ .,/-]*\d\d|\b{_MONTH}.*\b\d{{4}}\b|^\d{{4}}[ /-]{_MONTH}"
_VERSION = r"\d\.\d+\.\d\d?$|\d+\.\d\.\d\d?$"
_DATE = re.compile(
    f"(?!{_VERSION})(?:{_YEAR_LAST}|{_YEAR_FIRST}|{_CLOCK}|{_CJK}|.{{0,12}}?(?:{_NAMED}))", re.I
)


def is_date(text: str) -> bool:
    return len(text) <= 48 and bool(_DATE.match(text))


def day_comes_first(texts: list[str], where: str) -> bool | None:
    """Whether dates like 01/02/2024 start with the day; None if there are no such dates."""
    found = [match for text in texts if (match := re.match(_YEAR_LAST, text))]
    first, second, third = ({int(match[group]) for match in found} for group in (1, 3, 4))
    if all(match[1] == match[3] for match in found):
        return None
    may_start_with_year = max(third) <= 31 and len(third) > max(len(first), 12)
    if not may_start_with_year:
        if max(first) > 12 or max(second) > 12:
            return max(first) > 12
        if found[0][2] == ".":
            return True
    mark, year = found[0][2], "%Y" if len(found[0][4]) == 4 else "%y"
    day_first, month_first = (mark.join([*order, year]) for order in (["%d", "%m"], ["%m", "%d"]))
    raise UserError(
        f"{where}: the order of day, month and year in {quoted(found[0][0])} is ambiguous; "
        f"set dataset.date_format, such as {day_first} or {month_first}"
    )


def format_starts_with_day(date_format: str | None) -> bool | None:
    return {"%d": True, "%m": False}.get((date_format or "")[:2])


def read_formatted(texts: list[str], date_format: str | None) -> np.ndarray:
    """The texts in the given format or in ISO form, in UTC, and NaT for the others."""
    text = pd.Series(texts, dtype="str")
    instants = _parse(text.where(text.str.match(r"\d{4}-\d\d-\d\d")), "ISO8601")
    if date_format is None:
        return instants
    try:
        formatted = _parse(text, date_format)
    except (ValueError, re.error) as error:
        raise UserError(f"dataset.date_format is not a strptime format: {error}") from None
    return np.where(np.isnat(formatted), instants, formatted)


def read_dates(texts: list[str], day_first: bool | None) -> np.ndarray:
    """The texts as instants in UTC, and NaT for those that are no dates."""
    text = pd.Series([_year_first(text, day_first) for text in texts], dtype="str")
    instants = _parse(text, "ISO8601")
    # Other parsers are lenient: they would swap a month of 13 with the day.
    text = text.mask(text.str.match(r"\d{4}[./-](?:1[3-9]|[2-9]\d)"))
    rest = np.isnat(instants) & text.notna().to_numpy()
    # One format for all is many times faster than parsing text by text.
    for date_format in (_named_month_format(text[rest]), "mixed"):
        if date_format and rest.any():
            instants[rest] = _parse(text[rest], date_format)
            rest &= np.isnat(instants)
    return instants


def iso_texts(instants: np.ndarray, date_format: str | None) -> np.ndarray:
    """Each instant in ISO form, and None for NaT."""
    # A bare date could be read again by a format such as %Y-%d-%m.
    unit: Any = "us" if (date_format or "").startswith("%Y") else "auto"
    texts = np.datetime_as_string(instants, unit=unit).astype(object)
    texts[np.isnat(instants)] = None
    return texts


def _named_month_format(text: pd.Series) -> str | None:
    named = len(text) and re.search(_MONTH, text.iloc[0], re.I)
    return guess_datetime_format(text.iloc[0]) if named else None


def _year_first(text: str, day_first: bool | None) -> str | None:
    if not is_date(text):
        return None
    if match := re.match(_YEAR_LAST, text):
        day, month = (match[1], match[3]) if day_first else (match[3], match[1])
        century = "" if len(match[4]) == 4 else "19" if match[4] >= "69" else "20"
        return f"{century}{match[4]}-{month}-{day}{text[match.end() :]}"
    return re.sub(_CJK, r"\1-\2-\3", re.sub(_CLOCK, r"1970-01-01 \1", text))


def _parse(text: pd.Series, date_format: str) -> np.ndarray:
    parsed = pd.to_datetime(text, format=date_format, errors="coerce", utc=True)
    return parsed.dt.tz_localize(None).to_numpy("datetime64[us]", copy=True)
