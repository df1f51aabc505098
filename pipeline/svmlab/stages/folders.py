"""Result folders. One counts as whole only with a manifest that matches all of its files."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from svmlab.errors import UserError

FORMAT = 1
MANIFEST = "manifest.json"


def write_json(path: Path, value: Any) -> None:
    path.write_text(json.dumps(value, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def seal(folder: Path, files: Iterable[Path]) -> None:
    """Declare these files a whole result. This is the last thing written to the folder."""
    hashes = {path.relative_to(folder).as_posix(): _sha256(path) for path in sorted(files)}
    write_json(folder / MANIFEST, {"format": FORMAT, "files": hashes})


def verify(folder: Path) -> list[str]:
    """Return its files' names. Refuse a folder that is unfinished, damaged or of a later format."""
    try:
        manifest = read_json(folder / MANIFEST)
        version = manifest["format"]
        files = dict(manifest["files"]) if version == FORMAT else {}
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        raise UserError(f"{folder} is unfinished or damaged; run it again.") from None
    if version != FORMAT:
        raise UserError(f"{folder} has format {version}, and this is {FORMAT}; upgrade svmlab.")
    for name, expected in files.items():
        if not (folder / name).is_file() or _sha256(folder / name) != expected:
            raise UserError(f"{folder / name} is missing or damaged; run it again.")
    return [*files, MANIFEST]


def is_whole(folder: Path) -> bool:
    try:
        verify(folder)
    except UserError:
        return False
    return True


@contextmanager
def writing(folder: Path) -> Iterator[Path]:
    """Yield an empty draft that replaces `folder` once it is complete. One writer at a time."""
    draft = folder.with_name(f"{folder.name}.partial")
    shutil.rmtree(draft, ignore_errors=True)  # left by a killed process
    draft.mkdir(parents=True)
    try:
        yield draft
        seal(draft, (draft / name for name in _names(draft)))
        if _names(folder) == _names(draft):
            # Another command may be reading it, and must never find a file missing.
            for name in sorted(_names(draft), key=lambda name: name == Path(MANIFEST)):
                (draft / name).replace(folder / name)
        else:
            shutil.rmtree(folder, ignore_errors=True)
            draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _names(folder: Path) -> set[Path]:
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
