"""The faults that commands show as one line."""

import errno
import re

_REMEDIES: dict[int | None, str] = {
    errno.ENOSPC: "Free some space",
    errno.EDQUOT: "Free some space",
    errno.EROFS: "Work in a writable folder",
    errno.EACCES: "Check its permissions",
}


class UserError(ValueError):
    """A fault that the user can mend. Its message is one line: the cause, then the remedy."""


def one_line(error: BaseException) -> str:
    if isinstance(error, OSError):
        return _explain(error)
    text = " ".join(str(error).splitlines())
    return text if isinstance(error, UserError) else f"{type(error).__name__}: {text}".strip(": ")


def try_again(cause: str, remedy: str = "Mend that") -> str:
    return f"{cause.rstrip('.')}. {remedy} and repeat the command; finished results are kept."


def _explain(error: OSError) -> str:
    # NumPy reports a full disk without its error number.
    if error.errno == errno.ENOSPC or re.fullmatch(r"\d+ requested and \d+ written", str(error)):
        error = OSError(errno.ENOSPC, "The disk is full", error.filename2 or error.filename)
    cause = error.strerror or " ".join(str(error).split())
    place = f": {error.filename}" if error.filename else ""
    return try_again(f"{cause}{place}", _REMEDIES.get(error.errno, "Mend that"))
