from itertools import product

import numpy as np
import pandas as pd
import pytest

from svmlab.stages import plots

pytestmark = pytest.mark.filterwarnings("error")

ACCURACY = "custom/accuracy_cv"


def sweep(**swept):
    """Jobs whose accuracy rises by 0.001 from each to the next."""
    jobs = pd.DataFrame(product(*swept.values()), columns=list(swept))
    jobs[ACCURACY] = 0.8 + np.arange(len(jobs)) / 1000
    return jobs.assign(status="FINISHED"), list(swept)


def test_one_setting_gives_a_line_of_means_in_numeric_order(read):
    figure = plots.sweep_figures(*sweep(C=["10", "inf", "2"], seed=[0, 1, 2]))["accuracy"]
    spreads, means, *_ = figure.axes[0].lines
    np.testing.assert_allclose(means.get_ydata(), [0.807, 0.801, 0.804])
    np.testing.assert_allclose(spreads.get_ydata()[:2], [0.806, 0.808])
    texts = read(figure)
    assert [text for text in texts if text in ("2", "10", "∞")] == ["2", "10", "∞"]
    assert "best, 0.8070: C=2" in texts


def test_uneven_values_stand_on_a_true_scale():
    (panel,) = plots.sweep_figures(*sweep(C=[0.1, 0.3, 50]))["accuracy"].axes
    assert panel.get_xscale() == "log"
    assert list(panel.lines[1].get_xdata()) == [0.1, 0.3, 50]


def test_two_settings_give_a_heat_map_with_spreads_and_failures(read):
    jobs, swept = sweep(kernel=["$a$", "rbf"], C=[1, 10, 100], seed=[0, 1])
    jobs.loc[[0, 10, 11], "status"] = "FAILED"
    figure = plots.sweep_figures(jobs, swept)["accuracy"]
    cells = {text.get_position(): text.get_text() for text in figure.axes[0].texts}
    assert cells[0, 0] == "0.8010\n1 failed"
    assert cells[1, 0] == "0.8025\n±0.0007"
    assert cells[2, 1] == "failed"
    assert {"$a$", "best, 0.8085: rbf, C=10"} <= set(read(figure))


def test_more_settings_share_the_rows_and_unused_ones_are_left_out(read):
    jobs, swept = sweep(kernel=["linear", "rbf"], **{"kernel.gamma": [1, 2]}, C=[1, 2, 3, 4])
    jobs["kernel.gamma"] = jobs["kernel.gamma"].where(jobs.kernel == "rbf")
    texts = read(plots.sweep_figures(jobs, swept)["accuracy"])
    assert {"linear", "rbf, gamma=1", "rbf, gamma=2"} <= set(texts)


def test_trials_off_any_grid_are_ranked(read):
    jobs, _ = sweep(C=np.arange(1, 101))
    jobs["kernel.gamma"] = jobs.C + 0.5
    texts = read(plots.sweep_figures(jobs, ["C", "kernel.gamma"])["accuracy"])
    assert next(text for text in texts if text.startswith("C=")) == "C=100, gamma=100.5"
    assert "The best 25 of 100 settings." in texts


def test_seeds_alone_have_a_mean_and_no_winner(read):
    figure = plots.sweep_figures(*sweep(seed=[0, 1, 2]))["accuracy"]
    np.testing.assert_allclose(figure.axes[0].lines[-1].get_xdata(), [0.801])
    assert not any("best" in text for text in read(figure))


def test_jobs_are_drawn_by_solver_and_by_verdict(read):
    jobs, swept = sweep(C=[1, 10], solver=["smo", "cvxopt"])
    jobs["custom/fit_seconds"], jobs["reference/fit_seconds"] = [1, 2, 3, 4], [50, 50, 90, None]
    jobs["custom/n_support"] = [30, 31, 20, 20]
    jobs["agreement/max_abs_diff"] = [0, 1e-3, 0.5, None]
    jobs["verdict"] = ["agree", "agree", "custom_closer", "not_compared"]
    figures = plots.sweep_figures(jobs, swept)
    times = [list(line.get_xdata()) for line in figures["fit_times"].axes[0].lines]
    assert times == [[1, 3], [2, 4], [50, 50, 90]]
    assert {"smo", "cvxopt", "C=1", "C=10"} <= set(read(figures["support_vectors"]))
    text = " ".join(read(figures["agreement"]))
    assert all(part in text for part in ("agree (2)", "custom_closer (1)", "1 job had no"))


def test_a_sweep_of_failures_still_has_its_figures(read):
    jobs, swept = sweep(C=[1, 10])
    figures = plots.sweep_figures(jobs.assign(status="FAILED"), swept)
    assert list(figures) == ["accuracy", "agreement", "support_vectors", "fit_times"]
    assert all("2 of 2 jobs failed." in " ".join(read(figure)) for figure in figures.values())
