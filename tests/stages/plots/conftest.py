import numpy as np
import pytest
from matplotlib.text import Text

from svmlab.stages import plots
from svmlab.stages.plots.lettering import OutlineRenderer
from svmlab.stages.plots.style import DPI, styled
from svmlab.svm import SVC, adopt


@pytest.fixture(scope="session")
def draw():
    """Fit a model, and return it with its run's figures, scored on the training rows."""

    def side(model, X):
        decisions = model.binary_decisions(X)
        return plots.Side(model, decisions, model.labels_from(decisions))

    def draw(X, y, model=None, compared=False, **options):
        model = (model or SVC()).fit(X, y)
        reference = None
        if compared:
            coef = np.zeros((len(model.intercept_), len(y)))
            coef[:, model.support_] = model.binary_coef_.toarray()
            reference = side(adopt(model, X, y, coef, model.intercept_ + 1e-3), X)
        return model, plots.run_figures(X, y, y, side(model, X), reference, **options)

    return draw


@pytest.fixture(scope="session")
def read():
    """Render a figure, check that no text is cut off, and return the texts in drawing order."""

    class Reader(OutlineRenderer):
        def draw_text(self, gc, x, y, s, prop, angle, ismath=False, mtext=None):
            assert not ismath
            self.drawn.append((s, mtext))

    def read(figure):
        reader = Reader(round(figure.bbox.width), round(figure.bbox.height), DPI)
        reader.drawn = []
        with styled():
            figure.draw(reader)
        for text, artist in reader.drawn:
            if isinstance(artist, Text):
                corners = artist.get_window_extent(reader).corners()
                assert figure.bbox.padded(2).count_contains(corners) == 4, text
        return [text for text, _ in reader.drawn]

    return read
