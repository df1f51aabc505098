"""Turn the target column into class labels: whole numbers, or text in one spelling a class."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from svmlab.data.columns import Column, Converter
from svmlab.data.inference import read_if_numbers
from svmlab.data.limits import MAX_CLASSES
from svmlab.data.numerals import is_number, is_numeric_type, read_numbers
from svmlab.data.text import Cells, as_text, key, sample
from svmlab.data.wording import listed, quoted
from svmlab.errors import UserError

_OTHER_TARGET = "choose the label column with dataset.target"
_MAX_LABEL_LENGTH = 200


def is_labelled(target: Column, cells: Cells, converter: Converter) -> np.ndarray:
    codes, texts = converter.categories(target, cells)
    return np.array([text is not None for text in texts], dtype=bool)[codes]


def check_not_measured(target: Column, cells: Cells, converter: Converter) -> None:
    """Refuse a column of very many values before any work is spent on each of them."""
    distinct = len(cells[:100_000].unique())
    if distinct > 5 * MAX_CLASSES:
        numeric = is_number(str(cells.drop_null()[0]))
        raise _too_many(target, len(cells.unique()), numeric, converter.source)


def read_labels(
    target: Column, cells: Cells, converter: Converter, case_sensitive: bool | None
) -> tuple[np.ndarray, list[str]]:
    """The labels of rows that all have one, and notes on spellings that were merged."""
    numbers = None if target.get("literal") else read_if_numbers(target["name"], cells, converter)
    if numbers is None and target.get("literal"):
        numbers = read_numbers(cells, converter.decimal)
    notes: list[str] = []
    if numbers is not None and _are_whole(numbers).all() and not _has_leading_zeros(cells):
        labels = numbers.astype(np.int64)
    else:
        codes, texts = converter.categories(target, cells)
        spellings, notes = _one_spelling_each(codes, texts, converter, case_sensitive)
        labels = np.array(spellings)[codes]
    _check_classes(target, labels, numbers, converter.source)
    return labels, notes


def spell_as_trained(
    target: Column,
    cells: Cells,
    converter: Converter,
    classes: Sequence[int | str],
    case_sensitive: bool | None,
) -> np.ndarray:
    """Labels in the training file's spelling, as objects: new ones as they are, blanks None."""
    codes, texts = converter.categories(target, cells)
    known = {key(str(label), case_sensitive): label for label in classes}
    spelled = [text and known.get(key(text, case_sensitive), text) for text in texts]
    labels = np.array(spelled, dtype=object)[codes]
    if isinstance(classes[0], int):
        numbers = read_numbers(cells, converter.decimal)
        whole = _are_whole(numbers) & pd.notna(labels)
        labels[whole] = numbers[whole].astype(np.int64)
    return labels


def _are_whole(numbers: np.ndarray) -> np.ndarray:
    return (np.abs(numbers) < 2**53) & (numbers == np.round(numbers))


def _has_leading_zeros(cells: Cells) -> bool:
    if is_numeric_type(cells):
        return False
    return bool(pc.any(pc.match_substring_regex(sample(as_text(cells)), r"^\s*0\d")).as_py())


def _one_spelling_each(
    codes: np.ndarray, texts: list[str | None], converter: Converter, case_sensitive: bool | None
) -> tuple[list[str], list[str]]:
    """Give each text the commonest spelling of its class."""
    names = [text or "" for text in texts]
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    for name, count in zip(names, np.bincount(codes), strict=True):
        groups[key(name, case_sensitive)][name] += count
    mixed = [group for group in groups.values() if len(group) > 1]
    if case_sensitive is None:
        _check_case_is_noise(mixed, len(groups), converter.source)
    if too_long := [name for name in names if len(name) > _MAX_LABEL_LENGTH]:
        raise UserError(
            f"{converter.source} has a label of over {_MAX_LABEL_LENGTH} characters, "
            f"{quoted(too_long[0])}; {_OTHER_TARGET}"
        )
    notes = [f"Took the labels {listed(sorted(group))} as one class." for group in mixed[:10]]
    return [groups[key(name, case_sensitive)].most_common(1)[0][0] for name in names], notes


def _check_case_is_noise(mixed: list[Counter[str]], classes: int, source: str) -> None:
    """In an alphabet or a genotype, "a" and "A" are both meant."""
    evenly_split = [
        group
        for group in mixed
        if max(map(len, group)) <= 2 and max(group.values()) < 0.8 * group.total()
    ]
    if len(evenly_split) >= 3 or (evenly_split and classes == 1):
        raise UserError(
            f"the labels {listed(sorted(evenly_split[0]))} in {source} differ only in letter "
            "case; set dataset.case_sensitive=true if they are different classes, or false"
        )


def _check_classes(
    target: Column, labels: np.ndarray, numbers: np.ndarray | None, source: str
) -> None:
    classes, counts = np.unique(labels, return_counts=True)
    if len(classes) == 1:
        raise UserError(
            f"the target {quoted(target['name'])} in {source} has only one class, "
            f"{quoted(classes[0])}; add rows of another, or {_OTHER_TARGET}"
        )
    numeric = numbers is not None and not np.isnan(numbers).all()
    fractional = numbers is not None and bool((numbers % 1 > 0).any())
    singles = (counts == 1).mean()
    if fractional:
        scattered = len(classes) > 10 or singles > 0.5
    else:
        scattered = len(classes) > 20 and singles > (0.25 if numeric else 0.5)
    scattered |= len(classes) == len(labels) >= 6
    if len(classes) > MAX_CLASSES or (scattered and not target.get("literal")):
        raise _too_many(target, len(classes), numeric, source)


def _too_many(target: Column, count: int, numeric: bool, source: str) -> UserError:
    looks = "continuous" if numeric else "like an identifier"
    if count > MAX_CLASSES:
        remedy = f"the limit is {MAX_CLASSES:,} classes, so group the values or {_OTHER_TARGET}"
    else:
        remedy = f"{_OTHER_TARGET}, or list it in dataset.categorical if these are classes"
    return UserError(
        f"the target {quoted(target['name'])} in {source} looks {looks}, with {count:,} "
        f"different values; {remedy}"
    )
