"""Where a project's settings are read from and its results are written to."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent


def template() -> Path:
    """The folder with the packaged conf/ and dvc.yaml: inside a wheel, or else the checkout."""
    packaged = PACKAGE / "project"
    return packaged if packaged.is_dir() else PACKAGE.parents[1]


def located(root: Path, path: str) -> Path:
    """Path.expanduser would raise on a file named ~old.csv."""
    return root / os.path.expanduser(path)  # noqa: PTH111


@dataclass(frozen=True)
class Project:
    root: Path  # relative data paths start here
    conf: Path

    @classmethod
    def find(cls) -> "Project":
        """The nearest folder upward with our conf/; else this one, with the packaged conf/."""
        here = Path.cwd()
        for folder in (here, *here.parents):
            if _is_ours(folder / "conf" / "config.yaml"):
                return cls(folder, folder / "conf")
        return cls(here, template() / "conf")

    @property
    def outputs(self) -> Path:
        return self.root / "outputs"


def _is_ours(config: Path) -> bool:
    # Most Hydra projects have a conf/config.yaml; only ours has this key.
    return config.is_file() and bool(re.search(rb"(?m)^svmlab:", config.read_bytes()))
