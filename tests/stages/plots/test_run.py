import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.datasets import load_iris, make_blobs, make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import confusion_matrix

from svmlab.stages import plots
from svmlab.stages.plots.decisions import agreement_figure
from svmlab.stages.plots.style import styled
from svmlab.stages.plots.words import distinct, number
from svmlab.svm import SVC

pytestmark = pytest.mark.filterwarnings("error")

X, y = make_classification(150, 5, n_informative=4, n_redundant=0, n_classes=3, random_state=0)
PAIRS = np.arange(20) % 2
LABELS = ["$a$", "=1+1", "<b>x</b>", "_x", "größe (m²)", r"$\frac"]
PROBLEMS = {
    "one feature": (X[:, :1], y, {}),
    "two sparse features": (sparse.csr_matrix(X[:, :2]), y > 0, {"kernel": "linear"}),
    "one-vs-rest": (X.astype("float32"), y, {"multiclass": "ovr", "kernel": "poly"}),
    "sigmoid": (X, y, {"kernel": "sigmoid"}),
    "far from zero": (X[:, :2] + 1e8, y, {"gamma": 0.5}),
    "two rows": (X[:2], [0, 1], {}),
    "constant": (np.ones((20, 4)), PAIRS, {"kernel": "linear"}),
    "flat model": (X, np.arange(150) % 15 == 0, {"kernel": "linear", "tol": 1e-10}),
    "50,000 columns": (sparse.random_array((20, 50_000), density=1e-3, rng=0), PAIRS, {}),
    "26 classes": (*make_blobs(130, 4, centers=26, random_state=0), {}),
    "200 classes": (*make_blobs(600, 2, centers=200, random_state=0), {"multiclass": "ovr"}),
}


@pytest.mark.parametrize(("name", "compared"), [(n, i % 2 == 0) for i, n in enumerate(PROBLEMS)])
def test_each_kind_of_problem_gets_all_figures_uncut(draw, read, name, compared):
    rows, labels, model = PROBLEMS[name]
    _, figures = draw(rows, labels, SVC(**model), compared, band=0.02, title="the run")
    assert tuple(figures) == plots.RUN_FIGURES
    for key, figure in figures.items():
        texts = read(figure)
        assert "the run" in texts
        assert any("scikit-learn" in text for text in texts) == compared
        sliced = key == "decision_regions" and rows.shape[1] > 2
        assert ("Decision regions, on a slice" in texts) == sliced


def test_the_hard_margin_shows_its_line_width_and_support_vectors(draw, read):
    iris = load_iris()
    model, figures = draw(iris.data[:100, 2:], iris.target[:100], SVC(kernel="linear", C=np.inf))
    text = " ".join(read(figures["decision_regions"]))
    assert "2 support vectors, width 1.3" in text
    assert "1.294 x₁ + 0.8235 x₂ \N{MINUS SIGN} 3.788 = 0" in text
    assert "bounded" not in text
    (panel,) = figures["decision_regions"].axes
    ringed = [line.get_xydata() for line in panel.lines if line.get_markeredgewidth()]
    np.testing.assert_array_equal(np.vstack(ringed), model.support_vectors_)
    (arrow,) = panel.texts
    np.testing.assert_allclose(model.decision_function([arrow.xy, arrow.xyann]), [-1, 1])


def test_counts_are_those_of_the_model(draw, read):
    model, figures = draw(X, y)
    written = [int(t.get_text()) for t in figures["confusion"].axes[0].texts[-9 - 4 : -4]]
    assert written == confusion_matrix(y, model.predict(X)).ravel().tolist()
    texts = read(figures["support_vectors"])
    bars = [f"{n} of {size}" for n, size in zip(model.n_support_, np.bincount(y), strict=True)]
    assert [text for text in texts if text in bars] == bars
    assert f"bounded ({model.bounded_.sum()})" in texts


def test_the_histograms_put_separable_classes_on_their_sides(draw):
    _, figures = draw(*make_blobs(90, 2, cluster_std=0.2, random_state=0))
    negative, positive = (patch.get_data() for patch in figures["decision_values"].axes[0].patches)
    assert negative.values[negative.edges[1:] < 0].sum() > 98
    assert positive.values[positive.edges[:-1] > 0].sum() > 98


def test_a_class_of_the_test_rows_alone_gets_its_row(read):
    model = SVC().fit(X, y)
    side = plots.Side(model, model.binary_decisions(X[:3]), model.predict(X[:3]))
    figures = plots.run_figures(X, y, [0, 1, -7], side, class_names=["a", "b", "c"])
    assert {"a", "b", "c", "-7"} <= set(read(figures["confusion"]))


def test_one_stray_value_among_millions_is_drawn_and_counted(read):
    theirs = np.random.default_rng(0).normal(size=(10_000, 325))
    ours, band = theirs.copy(), np.r_[0.02, [1.0] * 324]
    ours[:, 1:] += 0.5  # Larger, but within their own bands.
    ours[9_000, 0] += 0.03
    with styled():
        figure = agreement_figure(ours, theirs, band, "")
    within, beyond, _ = figure.axes[1].lines
    np.testing.assert_allclose(beyond.get_xydata(), [[theirs[9_000, 0], 0.03]])
    assert len(within.get_xdata()) < 3000
    assert "outside the band (1)" in read(figure)


def test_an_unfinished_fit_is_not_called_converged(draw, read):
    with pytest.warns(ConvergenceWarning):
        model, figures = draw(X, y, SVC(max_iter=3))
    assert any(text.startswith("Not converged") for text in read(figures["convergence"]))
    curve = figures["convergence"].axes[1].lines[-1]
    assert curve.get_ydata()[-1] == model.kkt_violation_.max()


def test_labels_stay_text(draw, read):
    labels = np.array([*LABELS, "long " * 99 + "one", "long " * 99 + "two", "猫\n\0x"])
    _, figures = draw(
        X[:, :2], labels[np.arange(150) % 9], feature_names=["$x^2$", "_y"], title="$t$ " * 99
    )
    for name in "decision_regions", "support_vectors", "confusion":
        texts = read(figures[name])
        assert set(LABELS) <= set(texts)
        assert len({text for text in texts if text.startswith("long")}) == 2
    assert {"$x^2$", "_y"} <= set(read(figures["decision_regions"]))


@settings(derandomize=True, deadline=None, max_examples=50, database=None)
@given(st.lists(st.text(" \n\0aä$\\猫😀", max_size=40), unique=True))
def test_distinct_labels_stay_distinct_short_lines(labels):
    texts = distinct(labels)
    assert len(set(texts)) == len(labels)
    assert all(0 < len(text) <= 30 and text.isprintable() for text in texts)


@pytest.mark.parametrize(
    ("value", "text"),
    [(0, "0"), (-0.0, "0"), (1234.5, "1,234"), (0.99996, "1"), (1e-5, "10⁻⁵"), (np.inf, "∞")],
)
def test_numbers_are_short(value, text):
    assert number(value) == text
