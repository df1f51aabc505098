"""What the stages leave for each other: arrays, JSON and skops files, and never a pickle."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from svmlab import data
from svmlab.stages.folders import read_json, write_json

Matrix: TypeAlias = np.ndarray | sparse.csr_array


def trusted_types() -> list[str]:
    """What skops may build when it loads our preprocessor or classifier, beyond its own list."""
    matrix = f"{sparse.csr_array.__module__}.csr_array"
    return ["svmlab.svm.estimator.SVC", matrix, *data.TRUSTED_TYPES]


@dataclass(frozen=True)
class Result:
    """One stage's folder."""

    folder: Path

    @cached_property
    def facts(self) -> dict[str, Any]:
        """Its small values; none for a stage that is switched off."""
        path = self.folder / "facts.json"
        return read_json(path) if path.exists() else {}

    def save_facts(self, **facts: Any) -> None:
        write_json(self.folder / "facts.json", facts)

    def array(self, name: str) -> Any:
        if (self.folder / f"{name}.npz").exists():
            return sparse.load_npz(self.folder / f"{name}.npz")
        # Copy-on-write, since Numba would compile everything again for a read-only array.
        return np.asarray(np.load(self.folder / f"{name}.npy", mmap_mode="c"))

    def save_arrays(self, **arrays: Matrix) -> None:
        for name, values in arrays.items():
            if sparse.issparse(values):
                sparse.save_npz(self.folder / f"{name}.npz", values, compressed=False)
            else:
                np.save(self.folder / f"{name}.npy", values, allow_pickle=False)

    def estimator(self) -> Any:
        import skops.io  # slow to import, and a run that reuses every result does without

        return skops.io.load(self.folder / "estimator.skops", trusted=trusted_types())

    def save_estimator(self, estimator: Any) -> None:
        import skops.io

        skops.io.dump(estimator, self.folder / "estimator.skops")


class Prepared(Result):
    """The rows as the classifiers see them."""

    @property
    def scored_on(self) -> str:
        return "test" if self.facts["report"]["test_rows"] else "train"

    def rows(self, part: str) -> tuple[Matrix, np.ndarray]:
        return self.array(f"X_{part}"), self.array(f"y_{part}")
