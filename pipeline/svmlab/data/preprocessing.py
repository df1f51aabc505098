"""From raw rows to the matrix that a classifier takes."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.validation import check_is_fitted

from svmlab.data.columns import Column, Converter
from svmlab.data.dataset import FORMAT_VERSION, check_version, numbered_names
from svmlab.data.limits import MAX_CATEGORIES
from svmlab.data.scaling import make_scaler
from svmlab.data.text import Cells, key, locate
from svmlab.data.wording import listed
from svmlab.errors import UserError

TRUSTED_TYPES = ["numpy.dtype", "svmlab.data.preprocessing.Preprocessor"]


class Preprocessor(TransformerMixin, BaseEstimator):
    """Impute and scale numbers and dates, and one-hot encode categories.

    It takes a DataFrame, whose columns are matched by name, or an array in the order of
    `columns`. It gives float64: numbers and dates (in days) first, then the categories.
    With `columns=None` the rows are sparse numbers, and stay sparse.
    """

    def __init__(
        self,
        columns: list[Column] | None = None,
        scale: str = "standard",
        decimal: str = "point",
        date_format: str | None = None,
        missing: Sequence[str] = (),
        case_sensitive: bool = False,
    ) -> None:
        self.columns = columns
        self.scale = scale
        self.decimal = decimal
        self.date_format = date_format
        self.missing = missing
        self.case_sensitive = case_sensitive

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        self.format_version_ = FORMAT_VERSION
        self.n_features_in_ = X.shape[1] if self.columns is None else len(self.columns)
        self.imputer_: Any = None
        self.scaler_: Any = None
        self.encoder_: Any = None
        numbers, categories = self._read(X)
        if numbers.shape[1]:
            self.scaler_ = make_scaler(self.scale, self.columns is None)
            if self.columns is not None:
                self.imputer_ = _fit_imputer(numbers)
        numbers = self._impute(numbers)
        if self.scaler_ is not None:
            self.scaler_.fit(numbers)
        if categories.shape[1]:
            self.encoder_ = OneHotEncoder(
                handle_unknown="ignore", max_categories=MAX_CATEGORIES, sparse_output=False
            )
            self.encoder_.set_output(transform="default").fit(categories)
        return self._assemble(numbers, categories)

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        check_version({"format_version": self.format_version_}, "the model's preprocessing")
        numbers, categories = self._read(X)
        return self._assemble(self._impute(numbers), categories)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        if self.columns is None:
            return np.array(numbered_names(self.n_features_in_), dtype=object)
        names = [column["name"] for column in self.columns if column["kind"] != "category"]
        if self.encoder_ is not None:
            encoded = [column["name"] for column in self.columns if column["kind"] == "category"]
            names += list(self.encoder_.get_feature_names_out(encoded))
        return np.array(names, dtype=object)

    def _impute(self, numbers: Any) -> Any:
        if self.imputer_ is None or not np.isnan(numbers).any():
            return numbers
        return np.asarray(self.imputer_.transform(numbers))

    def _assemble(self, numbers: Any, categories: np.ndarray) -> Any:
        if self.scaler_ is not None:
            numbers = self.scaler_.transform(numbers)
        if self.columns is None:
            return sparse.csr_array(numbers)
        if self.encoder_ is not None:
            numbers = np.hstack([numbers, self.encoder_.transform(categories)])
        return np.ascontiguousarray(numbers)

    def _read(self, X: Any) -> tuple[Any, np.ndarray]:
        """The numbers and dates as a matrix, and the categories' keys as another."""
        if not isinstance(X, pd.DataFrame) or self.columns is None:
            X = self._by_position(X)
        none = np.empty((X.shape[0], 0), dtype=object)
        if self.columns is None:
            return X, none
        X = self._select(X, [column["name"] for column in self.columns])
        if all(column["kind"] == "number" for column in self.columns) and self._is_plain(X):
            # Sums round differently in another memory order.
            return np.ascontiguousarray(X.to_numpy()), none
        converter = Converter(
            "the input", np.arange(1, len(X) + 1), self.decimal, self.date_format, self.missing
        )
        numbers, categories = [np.empty((len(X), 0))], [none]
        for column, (_, series) in zip(self.columns, X.items(), strict=True):
            values = self._convert(converter, column, _cells(series))
            (categories if column["kind"] == "category" else numbers).append(values)
        return np.ascontiguousarray(np.column_stack(numbers)), np.column_stack(categories)

    def _is_plain(self, X: pd.DataFrame) -> bool:
        """Whether the values can be used as they are, which spares a pass over each column."""
        if self.missing or not (X.dtypes == np.float64).all():
            return False
        return not np.isinf(X.to_numpy()).any()

    def _convert(self, converter: Converter, column: Column, cells: Cells) -> np.ndarray:
        if column["kind"] == "number":
            return converter.numbers(column, cells)
        if column["kind"] == "date":
            codes, instants = converter.instants(column, cells)
            return ((instants - np.datetime64("1970-01-01")) / np.timedelta64(1, "D"))[codes]
        codes, texts = converter.categories(column, cells)
        keys = [key(text, self.case_sensitive) if text else "(missing)" for text in texts]
        if self.encoder_ is not None:
            names = [each["name"] for each in self.columns or () if each["kind"] == "category"]
            keys = _as_trained(keys, self.encoder_.categories_[names.index(column["name"])])
        return np.array(keys, dtype=object)[codes]

    def _by_position(self, X: Any) -> Any:
        X = X if sparse.issparse(X) else np.asarray(X)
        if X.ndim != 2 or X.shape[1] != self.n_features_in_:
            raise UserError(
                f"the input has the shape {X.shape}; give rows of {self.n_features_in_} values"
            )
        if self.columns is not None:
            names = [column["name"] for column in self.columns]
            return pd.DataFrame(X.toarray() if sparse.issparse(X) else X, columns=names)
        X = sparse.csr_array(X, dtype=np.float64)
        if np.isnan(X.data).any():
            X = X.copy()
            X.data[np.isnan(X.data)] = 0  # a value that sparse data lacks is zero
        return X

    def _select(self, X: pd.DataFrame, names: list[str]) -> pd.DataFrame:
        found = [str(name) for name in X.columns.tolist()]
        if found == names:
            return X
        places = locate(names, found)
        if None not in places:
            return X.iloc[:, places]
        if pd.api.types.is_integer_dtype(X.columns):
            return self._by_position(X)
        absent = [name for name, place in zip(names, places, strict=True) if place is None]
        raise UserError(f"the input has no column {listed(absent)}; add it")


def _fit_imputer(numbers: np.ndarray) -> SimpleImputer:
    """Fit the means. Without gaps one row of them will do, at a fraction of the cost."""
    means = numbers.mean(axis=0, keepdims=True)
    return SimpleImputer(keep_empty_features=True).fit(numbers if np.isnan(means).any() else means)


def _as_trained(keys: list[str], trained: np.ndarray) -> list[str]:
    """Spreadsheets and pandas turn the code 007 into 7. It is still that code, if only one fits."""
    unseen = list(set(keys).difference(trained))
    if not unseen:
        return keys
    by_value = pd.Series(trained, index=pd.to_numeric(trained, errors="coerce"))
    by_value = by_value[by_value.index.notna() & ~by_value.index.duplicated(keep=False)]
    found = by_value.reindex(pd.to_numeric(unseen, errors="coerce")).set_axis(unseen).dropna()
    spellings = found.to_dict()
    return [spellings.get(each, each) for each in keys]


def _cells(series: pd.Series) -> Cells:
    """A column as Arrow cells: numbers as they are, and all else as text."""
    if series.dtype.kind not in "iuf":
        series = series.astype(object).where(series.notna()) if series.dtype != "str" else series
        series = series.astype("str")
    cells = pa.array(series, from_pandas=True)
    return cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])
