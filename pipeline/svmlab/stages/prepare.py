"""Read, split and preprocess the data."""

from pathlib import Path

from svmlab import data
from svmlab.stages.graph import Folders, Report
from svmlab.stages.results import Result
from svmlab.stages.settings import Settings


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
    result.save_facts(
        split_hash=data.split_hash(split),
        source_hash=data.source_hash(dataset),
        report=split.report,
        reading=split.reading,
        features=[str(name) for name in preprocessor.get_feature_names_out()],
    )
