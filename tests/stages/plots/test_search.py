import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_moons
from sklearn.model_selection import GridSearchCV

from svmlab.stages import plots
from svmlab.svm import SVC

pytestmark = pytest.mark.filterwarnings("error")

X, y = make_moons(80, noise=0.3, random_state=0)


def test_the_heat_map_marks_the_best_point(read):
    Cs, gammas = [0.125, 2, 32], [0.03125, 2]
    search = GridSearchCV(SVC(), {"C": Cs, "gamma": gammas}, cv=3).fit(X, y)
    figure = plots.search_figure(search)
    place = Cs.index(search.best_params_["C"]), gammas.index(search.best_params_["gamma"])
    (outline,) = figure.axes[0].patches
    assert tuple(outline.get_center()) == place
    cells = {text.get_position(): text.get_text() for text in figure.axes[0].texts}
    assert cells[place] == f"{search.best_score_:.4f}"
    assert {"C", "gamma", "2⁻³", "2⁻⁵"} <= set(read(figure))


@pytest.mark.parametrize("form", [dict, pd.DataFrame])
def test_a_search_over_c_alone_is_a_line(read, form):
    results = GridSearchCV(SVC(kernel="linear"), {"C": [0.01, 1]}, cv=3).fit(X, y).cv_results_
    figure = plots.search_figure(form(results))
    np.testing.assert_array_equal(figure.axes[0].lines[1].get_ydata(), results["mean_test_score"])
    assert "gamma" not in " ".join(read(figure))


def test_points_that_failed_are_named_and_never_best(read):
    results = {"param_C": [1, 1, 3, 3], "param_gamma": [1, 5, 1, 5]}
    texts = read(plots.search_figure(results | {"mean_test_score": [None, 0.5, 0.7, 0.7]}))
    assert {"failed", "best, 0.7000: C = 3, gamma = 1"} <= set(texts)
