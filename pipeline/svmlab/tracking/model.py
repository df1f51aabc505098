"""A run's model/ folder: the preprocessing and the classifier, laid out as an MLflow model.

It is written without importing MLflow, so that it costs a job next to nothing and can be served
straight from the disk. MLflow loads it through `_load_pyfunc`, so stored models name this module.
"""

import json
import platform
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from svmlab.errors import UserError
from svmlab.stages.folders import MANIFEST, read_json, seal, verify
from svmlab.stages.graph import Folders
from svmlab.stages.results import Result, trusted_types
from svmlab.tracking.provenance import software_and_machine

MODEL = "model"  # its name in a run's folder, and in MLflow
_STEPS = {"preprocessor": "prepare", "classifier": "fit_custom"}  # and the stages that fit them
_EXAMPLE, _REQUEST = "input_example.json", "serving_input_example.json"
# Never svmlab itself: an index would answer that name with a stranger's package.
_REQUIREMENTS = ("mlflow", "numba", "numpy", "pandas", "pyarrow", "scikit-learn", "scipy", "skops")


def write_model(folder: Path, results: Folders) -> list[Path]:
    """Return the files written."""
    folder.mkdir(parents=True, exist_ok=True)
    steps = [
        shutil.copyfile(results[stage] / "estimator.skops", folder / f"{step}.skops")
        for step, stage in _STEPS.items()
    ]
    seal(folder, steps)  # the steps alone, since MLflow's own tools may edit the other files
    prepared = Result(results["prepare"])
    example, reading = read_json(prepared.folder / "example.json"), prepared.facts["reading"]
    examples = {_EXAMPLE: example}
    if reading["columns"] is not None:  # a request cannot hold sparse rows
        examples[_REQUEST] = {"dataframe_split": example}
    texts = {name: json.dumps(value) for name, value in examples.items()}
    texts |= _environment() | {"MLmodel": yaml.safe_dump(_description(reading), width=2**30)}
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    return [*steps, *(folder / name for name in (*texts, MANIFEST))]


def load_model(folder: Path) -> Any:
    """A scikit-learn Pipeline from raw rows to labels. Only our own list of types is trusted."""
    from sklearn.pipeline import Pipeline

    verify(folder)
    return Pipeline([(step, _load_step(folder / f"{step}.skops")) for step in _STEPS])


def _load_step(path: Path) -> Any:
    import skops.io

    try:
        return skops.io.load(path, trusted=trusted_types())
    except Exception as error:  # skops has no error class of its own for a file it cannot use
        cause = str(error).partition("\n")[0]
        raise UserError(f"{path} cannot be loaded: {cause}") from error


@dataclass(frozen=True)
class _Served:
    pipeline: Any

    def predict(self, rows: Any) -> Any:
        return self.pipeline.predict(rows)

    def get_raw_model(self) -> Any:
        return self.pipeline


def _load_pyfunc(path: str) -> _Served:
    return _Served(load_model(Path(path)))


def _description(reading: dict[str, Any]) -> dict[str, Any]:
    if reading["columns"] is None:
        inputs = [_tensor("float64", -1, reading["n_features"])]
        example = {"type": "sparse_matrix_csr"}
    else:
        # Under stricter types MLflow refuses whole numbers, gaps or "1,5" before we can read them.
        inputs = [{"type": "any", "name": c["name"], "required": False} for c in reading["columns"]]
        example = {"type": "dataframe", "pandas_orient": "split", "serving_input_path": _REQUEST}
    outputs = [_tensor("str" if isinstance(reading["classes"][0], str) else "int64", -1)]
    flavor = {
        "loader_module": __name__,
        "python_version": platform.python_version(),
        "env": {"conda": "conda.yaml", "virtualenv": "python_env.yaml"},
    }
    return {
        "flavors": {"python_function": flavor},
        "mlflow_version": software_and_machine()["libraries"]["mlflow"],
        "signature": {"inputs": json.dumps(inputs), "outputs": json.dumps(outputs)},
        "saved_input_example_info": {"artifact_path": _EXAMPLE, **example},
    }


def _tensor(dtype: str, *shape: int) -> dict[str, Any]:
    return {"type": "tensor", "tensor-spec": {"dtype": dtype, "shape": shape}}


def _environment() -> dict[str, str]:
    versions = software_and_machine()["libraries"]
    python, pins = versions["python"], [f"{name}=={versions[name]}" for name in _REQUIREMENTS]
    conda = {"name": "svmlab-model", "dependencies": [f"python={python}", "pip", {"pip": pins}]}
    virtual = {"python": python, "build_dependencies": ["pip"], "dependencies": pins}
    return {
        "requirements.txt": "".join(f"{pin}\n" for pin in pins),
        "conda.yaml": yaml.safe_dump(conda),
        "python_env.yaml": yaml.safe_dump(virtual),
    }
