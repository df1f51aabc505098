"""Read, split and preprocess the data."""

from pathlib import Path
from typing import Any

from scipy import sparse

from svmlab import data
from svmlab.stages.folders import write_json
from svmlab.stages.graph import Folders, Report
from svmlab.stages.results import Result
from svmlab.stages.settings import Settings

EXAMPLE_ROWS = 3


def prepare(settings: Settings, inputs: Folders, out: Path, report: Report) -> None:
    dataset = settings.located_dataset()
    split = data.load_split(
        dataset, test_size=settings.test_size, seed=settings.seed, scale=settings.scale
    )
    data.save_split(split, out / "split")  # the raw rows, for cross-validation
    result, preprocessor = Result(out), split.preprocessor()
    result.save_arrays(X_train=preprocessor.fit_transform(split.X_train), y_train=split.y_train)
    if split.y_test is not None:
        result.save_arrays(X_test=preprocessor.transform(split.X_test), y_test=split.y_test)
    result.save_estimator(preprocessor)
    write_json(out / "example.json", _example(split.X_train[:EXAMPLE_ROWS]))
    result.save_facts(
        split_hash=data.split_hash(split),
        source_hash=data.source_hash(dataset),
        report=split.report,
        reading=split.reading,
        features=[str(name) for name in preprocessor.get_feature_names_out()],
    )


def _example(rows: Any) -> dict[str, Any]:
    """Raw rows as plain data, to show what the model takes."""
    if sparse.issparse(rows):
        parts = {name: getattr(rows, name).tolist() for name in ("data", "indices", "indptr")}
        return parts | {"shape": rows.shape}
    return {"columns": list(rows), "data": rows.to_numpy(object, na_value=None).tolist()}
