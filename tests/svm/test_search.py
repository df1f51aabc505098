import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import svm
from sklearn.datasets import make_classification
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold, ShuffleSplit

from svmlab import SVC, SVCCV

CS, GAMMAS = [10.0, 0.1, 1.0, 300.0], [0.5, 0.01]


def data(n_rows=300, n_features=8, n_classes=2, **options):
    return make_classification(
        n_rows, n_features, n_informative=5, n_classes=n_classes, random_state=0, **options
    )


def assert_same_search(ours, theirs):
    assert ours.cv_results_["params"] == theirs.cv_results_["params"]
    for name, values in ours.cv_results_.items():
        if name.endswith("_test_score"):
            np.testing.assert_allclose(values, theirs.cv_results_[name], atol=1e-9, err_msg=name)
    assert ours.best_params_ == theirs.best_params_
    assert ours.best_score_ == pytest.approx(theirs.best_score_)


@pytest.mark.parametrize(
    ("problem", "settings", "search"),
    [
        (data(), {}, {}),
        (data(2100), {}, {"cv": 3}),
        (data(2100, 60), {}, {"cv": 3}),
        (data(400, n_classes=7), {}, {}),
        (data(n_classes=4), {}, {"scoring": "f1_macro"}),
        (
            data(700, 150, 3),
            {},
            {"cv": ShuffleSplit(2, train_size=0.5, test_size=0.2, random_state=0)},
        ),
        ((sparse.csr_matrix(np.maximum(data()[0], 1) - 1), data()[1]), {}, {}),
    ],
)
def test_scores_match_scikit_learns_grid_search(problem, settings, search):
    ours = SVCCV(Cs=CS, gammas=GAMMAS, tol=1e-7, **settings, **search).fit(*problem)
    theirs = GridSearchCV(svm.SVC(tol=1e-7, **settings), {"C": CS, "gamma": GAMMAS}, **search)
    assert_same_search(ours, theirs.fit(*problem))
    np.testing.assert_array_equal(ours.predict(problem[0]), theirs.predict(problem[0]))
    assert ours.score(*problem) == pytest.approx(theirs.score(*problem))


@pytest.mark.parametrize("solver", ["auto", "smo", "cvxopt"])
def test_a_linear_kernel_searches_C_alone(solver):
    X, y = data(n_classes=3)
    settings = {"kernel": "linear", "multiclass": "ovr", "tol": 1e-7, "solver": solver}
    ours = SVCCV(Cs=CS, **settings).fit(X, y)
    assert_same_search(ours, GridSearchCV(SVC(**settings), {"C": CS}).fit(X, y))


@pytest.mark.parametrize("kernel", ["rbf", "linear", "precomputed", lambda A, B: A @ B.T])
@pytest.mark.parametrize("multiclass", ["ovo", "ovr"])
def test_small_problems_score_as_they_do_under_a_limit(kernel, multiclass):
    # A limit needs watching, so the general solver takes them.
    X, y = data(150, n_classes=3, shift=3)
    X = X @ X.T if kernel == "precomputed" else X
    settings = {"Cs": [0.01, 1, 1, 30], "gammas": GAMMAS, "tol": 1e-7, "multiclass": multiclass}
    searches = (SVCCV(kernel=kernel, max_iter=n, **settings).fit(X, y) for n in (-1, 10**9))
    assert_same_search(*searches)


@pytest.mark.filterwarnings("error")
def test_a_hard_margin_can_be_searched_with_any_score():
    search = SVCCV(Cs=[1, np.inf], gammas=[0.5], scoring="f1").fit(*data(100, flip_y=0))
    assert np.isfinite(search.cv_results_["mean_test_score"]).all()


@pytest.mark.parametrize("max_iter", [-1, 10**9])
def test_a_leap_in_C_leaves_the_coefficients_feasible(max_iter):
    def imbalance(model, X, y):
        return abs(model.dual_coef_.sum()) / abs(model.dual_coef_).sum()

    X, y = data(60, class_sep=4, flip_y=0)
    search = SVCCV(Cs=[1e-3, 1e10], kernel="linear", scoring=imbalance, max_iter=max_iter)
    assert search.fit(X, y).best_score_ < 1e-12


def test_takes_weights_groups_and_a_precomputed_kernel():
    X, y = data()
    K, weights, groups = (X @ X.T / 8 + 1) ** 2, np.arange(300) % 3 + 0.5, np.arange(300) % 7
    search = {"cv": GroupKFold(3), "scoring": "roc_auc"}
    ours = SVCCV(Cs=CS, kernel="precomputed", tol=1e-7, **search).fit(K, y, weights, groups)
    theirs = GridSearchCV(SVC(kernel="precomputed", tol=1e-7), {"C": CS}, **search)
    assert_same_search(ours, theirs.fit(K, y, sample_weight=weights, groups=groups))


def test_balanced_weights_are_those_of_each_fold():
    # Against our SVC: with every row at its bound, rounding decides scikit-learn's intercept.
    X, y = data(weights=[0.8])
    ours = SVCCV(
        Cs=CS, gammas=GAMMAS, class_weight="balanced", scoring="balanced_accuracy", tol=1e-7
    )
    model, grid = SVC(class_weight="balanced", tol=1e-7), {"C": CS, "gamma": GAMMAS}
    assert_same_search(ours.fit(X, y), GridSearchCV(model, grid, scoring=ours.scoring).fit(X, y))


def test_a_class_that_one_fold_lacks_is_not_predicted_in_it():
    X, y = data()
    y[0], folds = 2, [(np.arange(100, 300), np.arange(100)), (np.arange(200), np.arange(200, 300))]
    ours = SVCCV(Cs=CS, gammas=GAMMAS, cv=folds, tol=1e-7).fit(X, y)
    assert_same_search(
        ours, GridSearchCV(SVC(tol=1e-7), {"C": CS, "gamma": GAMMAS}, cv=folds).fit(X, y)
    )


def test_the_default_grid_is_libsvms_and_threads_change_nothing():
    X, y = data(500)
    one, two = (SVCCV(n_jobs=n_jobs, cv=3).fit(X, y) for n_jobs in (1, 2))
    assert len(one.cv_results_["params"]) == 110
    assert_same_search(one, two)


def test_named_gammas_become_numbers_once_and_column_names_are_kept():
    X, y = data()
    frame = pd.DataFrame(X, columns=list("abcdefgh"))
    search = SVCCV(Cs=[1], gammas=["scale", "auto"]).fit(frame, y)
    np.testing.assert_allclose(search.gammas_, [1 / (8 * X.var()), 1 / 8])
    with pytest.raises(ValueError, match="feature names"):
        search.predict(frame[list("hgfedcba")])


def test_fits_that_stop_short_are_reported():
    search = SVCCV(Cs=[1, 10], gammas=[0.1], max_iter=5, refit=False)
    with pytest.warns(ConvergenceWarning, match="10 of the search's 10 fits"):
        search.fit(*data())
    with pytest.raises(NotFittedError, match="refit=True"):
        search.predict(data()[0])


@pytest.mark.parametrize("bad", [{"Cs": []}, {"Cs": 5}, {"Cs": [1, -1]}, {"gammas": ["big"]}])
def test_a_bad_grid_is_refused(bad):
    with pytest.raises(ValueError, match=next(iter(bad))[:-1]):
        SVCCV(**bad).fit(*data())


def test_a_warm_start_at_the_solution_takes_no_step():
    model = SVC(warm_start=True).fit(*data(n_classes=3))
    assert model.n_iter_.all()
    assert not model.fit(*data(n_classes=3)).n_iter_.any()
    assert model.fit(*data(200)).converged_  # other data starts afresh


def test_folds_may_be_masks_or_count_from_the_end():
    X, y = data()
    first = np.arange(300) < 200
    forms = (
        (np.arange(200), np.arange(200, 300)),
        (first, ~first),
        (np.arange(200), np.arange(-100, 0)),
    )
    assert (
        len({SVCCV(Cs=CS, gammas=GAMMAS, cv=[form]).fit(X, y).best_score_ for form in forms}) == 1
    )
    with pytest.raises(IndexError):
        SVCCV(cv=[(np.arange(200), [300])]).fit(X, y)


def test_an_indefinite_kernel_scores_much_as_in_separate_fits():
    # It has many KKT points, and rounding alone can choose between near ones.
    X, y = data()
    ours = SVCCV(Cs=CS, gammas=GAMMAS, kernel="sigmoid").fit(X, y)
    theirs = GridSearchCV(SVC(kernel="sigmoid"), {"C": CS, "gamma": GAMMAS}).fit(X, y)
    means = [search.cv_results_["mean_test_score"] for search in (ours, theirs)]
    np.testing.assert_allclose(*means, atol=0.01)
