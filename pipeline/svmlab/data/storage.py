"""A split on disk: NumPy arrays and one JSON file. The same split gives the same bytes."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from svmlab.data.columns import text_column
from svmlab.data.dataset import FORMAT_VERSION, Reading, Rows, check_version, feature_names
from svmlab.data.split import Split
from svmlab.errors import UserError

_RECORD = "split.json"
Arrays = dict[str, np.ndarray]


def split_hash(split: Split) -> str:
    """SHA-256 of the rows, their labels, and the side of the split that each is on."""
    return _digest(*_take_apart(split))


def save_split(split: Split, folder: str | Path) -> None:
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    arrays, texts = _take_apart(split)
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array, allow_pickle=False)
    record = {
        "format_version": FORMAT_VERSION,
        "hash": _digest(arrays, texts),
        "arrays": list(arrays),
        "scale": split.scale,
        "reading": split.reading,
        "report": split.report,
        "texts": texts,
    }
    (folder / _RECORD).write_bytes(json.dumps(record).encode())


def read_split(folder: str | Path) -> Split:
    folder = Path(folder)
    try:
        record = json.loads((folder / _RECORD).read_bytes())
        check_version(record, f"the prepared data in {folder}")
        arrays = {name: np.load(folder / f"{name}.npy") for name in record["arrays"]}
        if _digest(arrays, record["texts"]) != record["hash"]:
            raise ValueError("its content has changed")
        reading = record["reading"]
        train, test = (_side(side, arrays, record["texts"], reading) for side in ("train", "test"))
        return Split(*train, *test, record["scale"], reading, record["report"])
    except UserError:
        raise
    except (OSError, EOFError, ValueError, LookupError, AttributeError, TypeError) as error:
        raise UserError(
            f"the prepared data in {folder} is missing or damaged ({error}); "
            "delete the folder and run again"
        ) from None


def _take_apart(split: Split) -> tuple[Arrays, dict[str, Any]]:
    """The split as plain arrays, and the distinct texts that text columns' codes point to."""
    arrays: Arrays = {}
    texts: dict[str, Any] = {}
    sides = {"train": (split.X_train, split.y_train), "test": (split.X_test, split.y_test)}
    for side, (X, y) in sides.items():
        if X is None:
            continue
        parts = {"labels": y}
        if sparse.issparse(X):
            parts |= {"data": X.data, "indices": X.indices, "indptr": X.indptr}
        else:
            is_number = (X.dtypes == np.float64).to_numpy()
            coded = {name: pd.factorize(X[name]) for name in X.columns[~is_number]}
            parts["numbers"] = X.loc[:, is_number].to_numpy(np.float64)
            parts["codes"] = np.array([codes for codes, _ in coded.values()], dtype=np.int32)
            texts[side] = {name: distinct.tolist() for name, (_, distinct) in coded.items()}
        arrays |= {f"{side}_{name}": np.ascontiguousarray(part) for name, part in parts.items()}
    return arrays, texts


def _side(
    side: str, arrays: Arrays, texts: dict[str, Any], reading: Reading
) -> tuple[Rows | None, Any]:
    y = arrays.get(f"{side}_labels")
    if y is None:
        return None, None
    if reading["columns"] is None:
        parts = tuple(arrays[f"{side}_{name}"] for name in ("data", "indices", "indptr"))
        return sparse.csr_array(parts, shape=(len(y), reading["n_features"])), y
    names = feature_names(reading)
    numeric = [name for name in names if name not in texts[side]]
    X = pd.DataFrame(arrays[f"{side}_numbers"], columns=numeric, copy=False)
    coded = zip(texts[side].items(), arrays[f"{side}_codes"], strict=True)
    # The code of a missing value is -1, which picks the None at the end.
    words = {name: text_column([*distinct, None], codes) for (name, distinct), codes in coded}
    return (pd.concat([X, pd.DataFrame(words)], axis=1)[names] if words else X), y


def _digest(arrays: Arrays, texts: dict[str, Any]) -> str:
    shapes = {name: (array.dtype.str, array.shape) for name, array in arrays.items()}
    digest = hashlib.sha256(json.dumps([shapes, texts]).encode())
    for array in arrays.values():
        digest.update(array.reshape(-1).view(np.uint8).data)
    return digest.hexdigest()
