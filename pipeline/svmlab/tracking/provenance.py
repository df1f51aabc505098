"""What a run was made with. Never the environment's variables, which may hold credentials."""

import os
import platform
import re
import subprocess
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from joblib import cpu_count
from threadpoolctl import threadpool_info

from svmlab import __version__
from svmlab.project import PACKAGE, template
from svmlab.stages.fingerprints import library_versions, package_hash

_TOOLS = ("dvc", "hydra-core", "mlflow")
_POOL_FACTS = ("internal_api", "version", "architecture", "num_threads")


@dataclass(frozen=True)
class Git:
    commit: str | None
    patch: bytes  # uncommitted changes to the code and conf/, new files included


@cache
def git_state(root: Path) -> Git:
    commit = _git(root, "rev-parse", "--verify", "--quiet", "HEAD").decode().strip()
    if not commit:
        return Git(None, b"")
    paths = ["conf", str(PACKAGE)] if template() == root else ["conf"]
    diff = ("diff", "--no-ext-diff", "--no-color")
    new = _git(root, "ls-files", "-z", "--others", "--exclude-standard", "--", *paths)
    patches = [_git(root, *diff, "HEAD", "--", *paths)]
    for name in map(os.fsdecode, new.split(b"\0")):
        if name.endswith((".py", ".yaml")):  # not a key or a .env that was left there
            patches.append(_git(root, *diff, "--no-index", "--", os.devnull, name))
    return Git(commit, b"".join(patches))


@cache
def software_and_machine() -> dict[str, Any]:
    pools = [pool for pool in threadpool_info() if pool["user_api"] == "blas"]
    return {
        "version": __version__,
        "code_hash": package_hash(),
        "libraries": library_versions() | {name: version(name) for name in _TOOLS},
        "system": f"{platform.system()} {platform.release()} {platform.machine()}",
        "cpu": _cpu_name(),
        "cores": cpu_count(),
        "blas": [{key: pool.get(key) for key in _POOL_FACTS} for pool in pools],
    }


def _cpu_name() -> str:
    info = Path("/proc/cpuinfo")  # on Linux, `platform` knows only the architecture
    name = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return name[1] if name else platform.processor() or platform.machine()


def _git(root: Path, *arguments: str) -> bytes:
    try:
        return subprocess.run(["git", *arguments], cwd=root, capture_output=True).stdout
    except FileNotFoundError:  # git is not installed
        return b""
