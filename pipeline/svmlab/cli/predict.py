"""`svmlab predict`: a run's labels for the rows of a file, as CSV, one batch at a time."""

import os
import shutil
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

from svmlab import data
from svmlab.errors import UserError
from svmlab.project import Project
from svmlab.stages.folders import read_json, verify
from svmlab.tracking.lookup import find_run
from svmlab.tracking.model import MODEL, load_model
from svmlab.tracking.spreadsheet import as_text


@dataclass
class Tally:
    rows: int = 0
    labelled: int = 0
    correct: int = 0
    first: int = 0  # the numbers of the first and last rows, in the file
    last: int = 0

    def add(self, batch: Any, labels: np.ndarray) -> None:
        self.first, self.last = self.first or batch.row_numbers[0], batch.row_numbers[-1]
        self.rows += len(labels)
        if batch.y is not None:
            self.labelled += int(pd.notna(batch.y).sum())
            self.correct += int((batch.y == labels).sum())

    def __str__(self) -> str:
        text = f"Rows predicted: {self.rows:,}."
        if self.labelled:
            accuracy = self.correct / self.labelled
            text += f" Accuracy {accuracy:.4f} on the {self.labelled:,} labelled."
        # A spreadsheet shows them as rows, so the output cannot be pasted beside the file.
        if self.rows and (skipped := self.last - self.first + 1 - self.rows):
            text += f" Blank or comment lines between them, which are not rows: {skipped:,}."
        return text


def main(arguments: Namespace) -> None:
    source, output = arguments.file, arguments.output
    if str(output) in ("-", "/dev/stdout"):
        output = None
    if output:
        _check_output(output, source)
    with find_run(Project.find().outputs, arguments.run) as found:
        verify(found.folder)
        model = load_model(found.folder / MODEL)
        reading = read_json(found.folder / "data.json")["reading"]
    batches = data.read_batches(source, reading, arguments.dataset)
    # Without a byte-order mark, Excel takes UTF-8 for the system's code page.
    encoding = "utf-8" if str(reading["classes"]).isascii() else "utf-8-sig"
    with _file(output, encoding) if output else nullcontext(sys.stdout) as out:
        tally = _write(model, batches, out, scores=arguments.scores)
        out.flush()
        print(tally, file=sys.stderr)


def _check_output(output: Path, source: Path) -> None:
    if output.exists() and source.exists() and output.samefile(source):
        raise UserError(f"{output} is the file to predict; give -o another name.")
    if output.is_dir():
        raise UserError(f"{output} is a folder; give -o the name of a file.")
    if not output.parent.is_dir():
        raise UserError(f"There is no folder {output.parent}; create it, or give -o another name.")


def _write(model: Any, batches: Iterable[Any], out: TextIO, *, scores: bool) -> Tally:
    preprocessor, classifier, tally = model[0], model[-1], Tally()
    classes = classifier.classes_
    spellings = np.array([as_text(str(label)) for label in classes.tolist()], dtype=object)
    names = [f"score_{label}" for label in (classes[1:] if len(classes) == 2 else classes)]
    for batch in filter(lambda batch: batch.X.shape[0], batches):
        for note in () if tally.rows else batch.notes:
            print(note, file=sys.stderr)
        X = preprocessor.transform(batch.X)
        labels = classifier.predict(X)
        table = pd.DataFrame({"prediction": spellings[classes.searchsorted(labels)]})
        if scores:
            table = table.join(pd.DataFrame(classifier.decision_function(X), columns=names))
        table.to_csv(out, header=not tally.rows, index=False, lineterminator="\n")
        tally.add(batch, labels)
    return tally


@contextmanager
def _file(path: Path, encoding: str) -> Iterator[TextIO]:
    """A file is replaced only by a complete one. Devices and pipes are written to directly."""
    if path.exists() and not path.is_file():
        with path.open("w", encoding="utf-8", newline="") as device:
            yield device
        return
    final = path.resolve()
    draft = final.with_name(f".{final.name}.{os.getpid()}.partial")
    try:
        with draft.open("w", encoding=encoding, newline="") as file:
            if final.exists():
                shutil.copymode(final, draft)
            yield file
        draft.replace(final)
    finally:
        draft.unlink(missing_ok=True)
