import csv
import datetime
import io
import random

import numpy as np
import pytest

from svmlab.data import load_split
from svmlab.errors import UserError


@pytest.fixture
def rows():
    """A header and 60 rows of text cells, with every kind of column."""
    draw = random.Random(0)
    start = datetime.date(2023, 1, 1)
    return [["id", "signup", "income", "score", "city", "outcome"]] + [
        [
            str(number + 1),
            str(start + datetime.timedelta(draw.randrange(600))),
            f"{draw.uniform(-500, 90000):.2f}",
            "" if number % 9 == 4 else f"{draw.random():.3f}",
            draw.choice(["Paris", "New York", "Köln"]),
            draw.choice(["stay", "leave"]),
        ]
        for number in range(60)
    ]


@pytest.fixture
def write(tmp_path):
    """Write bytes, text, or rows as CSV."""

    def write(content, name="data.csv", **dialect):
        if isinstance(content, list):
            text = io.StringIO()
            csv.writer(text, lineterminator="\n", **dialect).writerows(content)
            content = text.getvalue()
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def load(write):
    """Load a path, or content that `write` takes; by default all of it as training rows."""

    def load(source, test_size=0, scale="auto", **settings):
        path = write(source) if isinstance(source, list | str | bytes) else source
        dataset = {"name": "file", "path": str(path), **settings}
        return load_split(dataset, test_size=test_size, seed=0, scale=scale)

    return load


@pytest.fixture
def refusal(load):
    """The one line with which loading is refused."""

    def refusal(source, **settings):
        with pytest.raises(UserError) as caught:
            load(source, **settings)
        assert "\n" not in str(caught.value)
        return str(caught.value)

    return refusal


@pytest.fixture
def assert_same():
    def assert_same(split, expected):
        matrices = [each.preprocessor().fit_transform(each.X_train) for each in (split, expected)]
        np.testing.assert_allclose(*matrices, rtol=0, atol=1e-12)
        assert split.y_train.tolist() == expected.y_train.tolist()

    return assert_same
