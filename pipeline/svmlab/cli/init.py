"""`svmlab init`: a project of the user's own. A file that is there already is never changed."""

import shlex
import shutil
import subprocess
from argparse import Namespace
from pathlib import Path

from omegaconf import OmegaConf

from svmlab.cli.config import compose_config
from svmlab.errors import UserError
from svmlab.project import template

_FILES = ("dvc.yaml", ".dvc/config", ".dvc/.gitignore", ".dvcignore", ".gitignore")
# Files that are of no use unless they are ours, and what shows that they are.
_MARKS = {"conf/config.yaml": b"svmlab:", "dvc.yaml": b"svmlab stage"}


def main(arguments: Namespace) -> None:
    root = arguments.folder.absolute()
    _check(root)
    source = template()
    names = [*_FILES, *(str(p.relative_to(source)) for p in sorted(source.glob("conf/**/*.yaml")))]
    contents = {name: (source / name).read_bytes() for name in names}
    kept = [name for name, content in contents.items() if not _add(root / name, content)]
    if not _add(root / "params.yaml", OmegaConf.to_yaml(compose_config(root / "conf")).encode()):
        kept.append("params.yaml")
    if ".gitignore" in kept:
        _add(root / "outputs" / ".gitignore", b"*\n")
    # Status 1 means that it is inside a repository, and not ignored by it.
    if _git(root, "check-ignore", "--quiet", "dvc.yaml").returncode != 1:
        _create_repository(root)
    _report(arguments.folder, kept)


def _check(root: Path) -> None:
    if root.exists() and not root.is_dir():
        raise UserError(f"{root} is a file; give the name of a folder.")
    if not shutil.which("git"):
        raise UserError("DVC needs git, which is not installed; install it and repeat the command.")
    for name, mark in _MARKS.items():
        if (root / name).exists() and mark not in (root / name).read_bytes():
            raise UserError(f"{root / name} belongs to another project; give another folder.")


def _add(path: Path, content: bytes) -> bool:
    """Whether the file holds this content now."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        return path.is_file() and path.read_bytes() == content
    return True


def _create_repository(root: Path) -> None:
    if (done := _git(root, "init", "--quiet")).returncode:
        raise UserError(f"git could not set up {root}: {done.stderr.strip()}")


def _git(root: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["git", *arguments], cwd=root, capture_output=True, text=True)


def _report(folder: Path, kept: list[str]) -> None:
    if kept:
        print(f"Kept as they were: {', '.join(kept)}")
    if ".dvc/config" in kept:
        print("For `dvc exp run -S`, run `dvc config hydra.enabled true`.")
    print(f"The project is in {folder}, and its settings are in conf/. Next:")
    print(f"  cd {shlex.quote(str(folder))}")
    print('  git add . && git commit -m "Start the project"')
    print("  svmlab run    # or: dvc repro")
