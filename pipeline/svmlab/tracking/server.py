"""A tracking server that may be down. Nothing here waits for MLflow to be imported."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

from svmlab.tracking import PATIENCE

_TIMEOUT = "MLFLOW_HTTP_REQUEST_TIMEOUT"
_SLOWEST_UPLOAD = 500_000  # bytes a second


def tracking_uri() -> str:
    return os.environ.get("MLFLOW_TRACKING_URI", "")


def without_credentials(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", text)


def no_answer() -> str:
    return f"The MLflow server at {without_credentials(tracking_uri())} does not answer"


def is_down() -> bool:
    """For a warning ahead of long work. Any answer counts, a refusal too."""
    if not tracking_uri().startswith(("http://", "https://")):
        return False
    import requests

    try:
        requests.head(f"{tracking_uri().rstrip('/')}/health", timeout=PATIENCE)
    except requests.RequestException as error:
        return is_silence(error)
    return False


def is_silence(error: BaseException | None) -> bool:
    """Whether a request got no answer. MLflow says so only through the error behind its own."""
    import requests

    while error and not isinstance(error, requests.RequestException):
        error = error.__context__
    silent = isinstance(error, requests.ConnectionError | requests.Timeout)
    return silent and not isinstance(error, requests.exceptions.SSLError)


@contextmanager
def uploading(size: int) -> Iterator[None]:
    """Wait longer: a server answers an upload only once it has passed the file on."""
    usual = os.environ[_TIMEOUT]
    os.environ[_TIMEOUT] = str(int(usual) + size // _SLOWEST_UPLOAD)
    try:
        yield
    finally:
        os.environ[_TIMEOUT] = usual
