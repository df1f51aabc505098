"""Where the table starts among the first rows of a text file or a sheet."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median, mode

from svmlab.data.dates import is_date
from svmlab.data.numerals import is_number
from svmlab.data.options import Options
from svmlab.data.text import MISSING_VALUE, key, keys
from svmlab.data.wording import counted, listed
from svmlab.errors import UserError

Row = Sequence[str]
_COLUMNS_SEEN = 50


@dataclass(frozen=True)
class Layout:
    header: list[str] | None
    start: int  # the index of the first row of data
    width: int
    notes: list[str]


def find_layout(rows: Sequence[Row], source: str, options: Options, commas: bool = False) -> Layout:
    places = [i for i in range(options.skip_rows or 0, len(rows)) if _filled(rows[i])]
    if not places:
        return Layout(None, len(rows), 1, [])
    rows = [rows[place] for place in places]
    width = mode(len(row) for row in reversed(rows[len(rows) // 3 :]))
    titles = 0 if options.skip_rows is not None else _titles(rows, width, options)
    top, body = rows[titles], rows[titles + 1 :]
    notes = [f"Skipped {counted(titles, 'row')} above the table in {source}."] if titles else []
    if _is_header(top, body, source, options):
        if commas and len(top) == width - 1 and _may_be_split_numbers(body, width):
            raise UserError(
                f"{source} has {width} fields in its rows under {len(top)} names; quote decimal "
                "commas or, if the first field is a row name, give it a name in the header"
            )
        return Layout(_fit_header(top, body, width), places[titles] + 1, width, notes)
    if titles and options.header is None and _is_short_header(rows[titles - 1], width):
        raise UserError(
            f"{source} has {width} fields in its rows under {len(rows[titles - 1])} names; quote "
            "decimal commas, or set dataset.header=false if the line above the rows is a title"
        )
    notes.append(f"{source} has no header, so its columns are named by position from 0.")
    return Layout(None, places[titles], width, notes)


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _is_value(cell: str) -> bool:
    return is_number(cell) or is_date(cell.strip())


def _titles(rows: Sequence[Row], width: int, options: Options) -> int:
    """How many rows stand above the table: titles, comments and groups of columns."""
    usual = median(map(_filled, rows[len(rows) // 2 :]))
    for place, (row, below) in enumerate(pairwise(rows)):
        count = _filled(row)
        # Words over numbers are the header, if they outnumber this row's or name a known column.
        if any(map(_is_value, rows[-1])) and not any(map(_is_value, below)):
            names_here, names_below = (_has_known_name(each, options) for each in (row, below))
            if names_below if names_here != names_below else count < _filled(below):
                continue
        numbers = sum(map(is_number, row))
        if len(row) == width and numbers and (count > 2 or numbers == count or is_number(row[0])):
            return place
        narrow = len(row) < width - 1 or count <= usual / 2 or count == 1 < usual
        if not narrow or (len(row) == width and _recurs_below(rows[place:])):
            return place
    return 0


def _has_known_name(row: Row, options: Options) -> bool:
    names = keys([*options.known_names, options.target or ""]) - {""}
    return bool(names) and any(key(cell) in names and not is_number(cell) for cell in row)


def _has_known_numbers(row: Row, options: Options) -> bool:
    """Whether its numbers are the training file's column names, such as years or wavelengths."""
    names = keys(filter(is_number, options.known_names))
    numbers = [key(cell) for cell in row if is_number(cell)]
    return len(names.intersection(numbers)) == len(numbers) > len(names) / 2


def _is_short_header(row: Row, width: int) -> bool:
    return max(2, width / 2) <= _filled(row) == len(row) < width and not row[0].startswith("#")


def _may_be_split_numbers(body: Sequence[Row], width: int) -> bool:
    """Whether two neighbouring columns could be the halves of numbers such as 3,50."""
    full = [row for row in body if len(row) == width]
    digits = [
        all(cell.lstrip(" -").isdecimal() for cell in cells) for cells in zip(*full, strict=True)
    ]
    return any(map(all, pairwise(digits))) and any(row[-1].strip() for row in full)


def _recurs_below(rows: Sequence[Row]) -> bool:
    """Whether a thinly filled row is data all the same: its values recur in their columns."""
    return all(
        any(cell == row[place] for row in rows[1:] if place < len(row))
        for place, cell in enumerate(rows[0])
        if cell.strip()
    )


def _is_header(top: Row, body: Sequence[Row], source: str, options: Options) -> bool:
    if options.header is not None:
        return options.header
    if _has_known_name(top, options) or _has_known_numbers(top, options):
        return True
    # Labels stand at either end of a wide table.
    places = sorted({*range(len(top))[:_COLUMNS_SEEN], *range(len(top))[-_COLUMNS_SEEN:]})
    names_over_values, values, recurring = [], [], False
    for place in places:
        below = [row[place] for row in body if place < len(row) and row[place].strip()]
        if _is_value(top[place]):
            values.append(top[place])
        elif key(top[place]) in MISSING_VALUE:
            continue
        elif sum(map(_is_value, below[:20])) > len(below[:20]) / 2:
            names_over_values.append(top[place])
        else:
            recurring |= key(top[place]) in keys(set(below))
    if len(names_over_values) > len(values):
        return True
    if recurring:
        return False
    if not values:
        return not options.known_headless
    if _are_numbered_columns(top, body):
        return True
    if names_over_values:
        raise UserError(
            f"the first row of {source} holds both numbers and {listed(names_over_values, 3)}; "
            "set dataset.header=true if it names the columns, or correct it"
        )
    return False


def _are_numbered_columns(top: Row, body: Sequence[Row]) -> bool:
    """Names such as 0, 1, 2 or years or wavelengths rise evenly, as the rows below do not."""

    def rises_evenly(row: Row) -> bool:
        numbers = [int(cell) for cell in row if cell.strip().isdecimal()]
        steps = {after - before for before, after in pairwise(numbers)}
        complete = len(numbers) == sum(map(is_number, row))
        return complete and len(numbers) >= 3 and len(steps) == 1 and min(steps) > 0

    def looks_alike(row: Row) -> bool:
        return rises_evenly(row) or all(cell.strip().isdecimal() for cell in row)

    if not body or not rises_evenly(top):
        return False
    telling = len(top) > 5 or not all(map(looks_alike, body))
    return telling and not any(map(rises_evenly, body))


def _fit_header(top: Row, body: Sequence[Row], width: int) -> list[str]:
    """Match the header to rows that have a last separator, or R's unnamed row names."""
    header = [top[0].removeprefix("# "), *top[1:]]  # NumPy writes the header as a comment
    if header[0] == "#" and len(header) > width:
        del header[0]
    while len(header) > width and not header[-1].strip():
        header.pop()
    if len(header) == width - 1 and not any(row[-1].strip() for row in body):
        return [*header, ""]
    if len(header) == width - 1 and len({row[0] for row in body}) == len(body):
        return ["", *header]
    return header
