import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_blobs, make_classification, make_moons

from svmlab.stages.plots.field import find_regions
from svmlab.stages.plots.plane import Hyperplane, choose_plane
from svmlab.stages.plots.restriction import restrict
from svmlab.stages.plots.side import FREE, OTHER
from svmlab.stages.plots.view import choose_view, rows_to_draw
from svmlab.svm import KERNELS, SVC


def regions_of(model, X, y):
    plane = choose_plane(X, y, ["a", "b"])
    return plane, find_regions(model.fit(X, y), plane, choose_view(plane, y, (3, 3)))


@pytest.mark.parametrize("n_features", [2, 6])
@pytest.mark.parametrize(
    ("n_classes", "settings"),
    [
        (2, {"gamma": 30}),
        (2, {"kernel": "poly", "coef0": 1}),
        (7, {"multiclass": "ovo"}),
        (7, {"multiclass": "ovr", "C": 10}),
        (4, {"class_weight": {1: 0}}),
    ],
)
def test_regions_are_where_the_model_predicts_their_class(n_features, n_classes, settings):
    X, y = make_blobs(200, n_features, centers=n_classes, center_box=(-2, 2), random_state=0)
    model = SVC(**settings)
    plane, regions = regions_of(model, X, y)
    points = np.stack(np.meshgrid(*regions[0].grid[::3].T), axis=-1).reshape(-1, 2)
    drawn = np.full(len(points), -1)
    for region in regions:
        drawn[region.inside[::3, ::3].ravel()] = region.code
    assert (drawn == model.predict(plane.origin + points @ plane.directions)).mean() > 0.99


def test_boundaries_and_margins_lie_at_decision_values_zero_and_one():
    X, y = make_moons(200, noise=0.2, random_state=0)
    model = SVC(C=10, gamma=2)
    for region in regions_of(model, X, y)[1]:
        low, high = region.grid[[1, -2]]
        for path, level in (region.area, 0), (region.core, 1 if region.code else -1):
            points = path.vertices[((path.vertices > low) & (path.vertices < high)).all(axis=1)]
            assert len(points) > 50
            np.testing.assert_allclose(model.decision_function(points), level, atol=0.02)


def test_a_class_of_no_weight_leaves_the_margins_whole():
    X, y = make_blobs(90, 2, random_state=0)
    _, regions = regions_of(SVC(class_weight={1: 0}), X, y)
    assert [region.code for region in regions] == [0, 2]
    assert all(1 <= len(region.core.to_polygons()) <= 2 for region in regions)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_wide_models_keep_their_decision_values_on_the_plane(kernel, form):
    rng = np.random.default_rng(0)
    X, y = form(rng.random((60, 300)) * (rng.random((60, 300)) < 0.05)), np.arange(60) % 3
    model, plane = SVC(kernel=kernel, coef0=0.5).fit(X, y), choose_plane(X, y, [])
    points = rng.normal(size=(20, 2))
    expected = model.binary_decisions(plane.origin + points @ plane.directions)
    np.testing.assert_allclose(restrict(model, plane)(points), expected, atol=1e-9)


def test_a_slice_finds_the_classes_among_wider_noise():
    rng = np.random.default_rng(0)
    y = np.arange(600) % 3
    X = rng.normal(size=(600, 12)) * [1, 1, *[100] * 10]
    X[:, :2] += 8 * np.eye(3, 2)[y]
    points = choose_plane(X, y, []).points
    assert SVC(kernel="linear").fit(points, y).score(points, y) > 0.99


def test_a_slice_of_a_linear_model_puts_each_row_at_its_decision_value():
    X, y = make_classification(100, 8, random_state=0)
    model = SVC(kernel="linear").fit(X, y)
    plane = choose_plane(X, y, [], Hyperplane(model.coef_[0], model.intercept_[0]))
    expected = model.decision_function(X)
    np.testing.assert_allclose(plane.points[:, 0], expected, atol=1e-9)
    np.testing.assert_allclose(restrict(model, plane)(plane.points)[:, 0], expected, atol=1e-9)


def test_the_picture_of_many_rows_keeps_what_is_rare_but_not_an_outlier():
    X, y = np.random.default_rng(0).normal(size=(100_000, 2)), np.zeros(100_000, int)
    role = np.full(len(y), OTHER)
    X[:5] += 30
    y[:5], role[5:8], X[8] = 1, FREE, -1e4
    plane = choose_plane(X, y, ["a", "b"])
    shown = rows_to_draw(plane.points, choose_view(plane, y, (3, 3)), y, role)
    assert shown[shown < 9].tolist() == list(range(8))
    assert len(shown) < 1200
