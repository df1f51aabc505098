"""The largest input that is accepted."""

from svmlab.errors import UserError

MAX_BYTES = 4 * 2**30
MAX_CELLS = 250_000_000
MAX_COLUMNS = 100_000
MAX_SPARSE_FEATURES = 10_000_000
MAX_CLASSES = 1_000
MAX_CATEGORIES = 100
MAX_LINE = 16 * 2**20
# A compressed file may unpack to this size whatever its ratio, and to more within the ratio.
FREE_UNPACKED_BYTES = 256 * 2**20
MAX_UNPACK_RATIO = 200


def check_bytes(source: str, size: int) -> None:
    if size > MAX_BYTES:
        raise UserError(
            f"{source} holds more than the limit of {MAX_BYTES / 2**30:g} GiB; "
            "use a sample of its rows"
        )


def check_unpacked(source: str, packed: int, unpacked: int) -> None:
    if unpacked > max(FREE_UNPACKED_BYTES, MAX_UNPACK_RATIO * packed):
        raise UserError(
            f"{source} unpacks to over {MAX_UNPACK_RATIO} times its size, past the limit for "
            "compressed files; if it is sound, save it as plain text"
        )


def check_shape(source: str, rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise UserError(
            f"{source} has {columns:,} columns, past the limit of {MAX_COLUMNS:,}; "
            "use fewer, or LIBSVM format for sparse data"
        )
    if rows * columns > MAX_CELLS:
        raise UserError(
            f"{source} reaches {rows:,} rows of {columns:,} columns, past the limit of "
            f"{MAX_CELLS:,} cells; use fewer rows or columns"
        )
