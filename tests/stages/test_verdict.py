import numpy as np
import pytest

from svmlab.stages.verdict import agreement_band, judge


def test_the_band_grows_with_large_decision_values_only():
    values = np.array([[0.1, 30.0], [-0.1, -30.0]])
    np.testing.assert_allclose(agreement_band(values, values, 1e-3), [0.02, 0.6])


@pytest.mark.parametrize(
    ("largest", "ours", "theirs", "definite", "verdict"),
    [
        ([0.02, 0.01], [1e-3, 1e-3], [1e-9, 1e-9], True, "agree"),
        ([0.01, 0.01], [1e-3, 1e-3], [1e-9, 1e-9], False, "agree"),
        ([0.01, 0.03], [1e-6, 1e-6], [1e-2, 1e-2], True, "custom_closer"),
        ([0.01, 0.03], [1e-9, 1e-2], [1.0, 1e-6], True, "reference_closer"),
        ([0.01, 0.03], [1e-6, 1e-6], [1e-2, 1e-2], False, "differ"),
        ([0.01, 0.03], [1e-6, 1.00e-4], [1e-2, 1.01e-4], True, "differ"),
        ([0.01, 0.03], [0.0, 0.0], [1e-15, 1e-15], True, "differ"),
        ([0.01, np.nan], [1e-6, 1e-6], [1e-6, np.nan], True, "differ"),
    ],
)
def test_the_gaps_of_the_problems_that_differ_decide(largest, ours, theirs, definite, verdict):
    gaps = np.array(ours), np.array(theirs)
    assert judge(np.array([largest]), np.full(2, 0.02), *gaps, definite)[0] == verdict


def test_a_fit_that_was_cut_short_is_called_the_worse_one(compute):
    schedule = "step=1e-4 penalty=1 penalty_growth=0.1 passes=1000 shuffle=false multiplier=false"
    options = [f"solver.{option}" for option in schedule.split()]
    summary = compute("experiment=hard_margin", "C=100", *options)["compare"].facts
    assert summary["verdict"] == "reference_closer"
    assert not summary["converged"]
    assert summary["notes"]


def test_a_reference_that_is_off_the_optimum_is_called_the_worse_one(compute):
    overrides = ("dataset=breast_cancer", "scale=none", "kernel=linear", "C=100", "test_size=0")
    summary = compute(*overrides)["compare"].facts
    assert summary["verdict"] == "custom_closer"
    assert summary["metrics"]["custom/dual_objective"] == pytest.approx(2892.09, abs=0.01)


def test_a_reference_that_runs_out_of_time_leaves_our_results(compute):
    overrides = ("dataset=breast_cancer", "scale=none", "kernel=linear", "C=100")
    summary = compute(*overrides, "reference.max_time=0.01")["compare"].facts
    assert summary["verdict"] == "not_compared"
    assert summary["reason"] == "scikit-learn did not finish within its limit of 0.01 s"
    assert summary["metrics"]["custom/accuracy_test"] > 0.9
    assert not any(name.startswith("reference/") for name in summary["metrics"])
