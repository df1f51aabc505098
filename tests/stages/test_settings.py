import pytest

from svmlab.errors import UserError
from svmlab.stages.settings import flatten
from svmlab.svm import KERNELS, SOLVERS


@pytest.mark.parametrize(
    ("override", "words"),
    [
        ("C=-1", "C=-1"),
        ("C=0", "greater than 0"),
        ("C=nan", "C=nan"),
        ("C=abc", "C=abc"),
        ("C=true", "C=True"),
        ("c=1", "did you mean C?"),
        ("+c=1", "did you mean C?"),
        ("gamma=1", "did you mean kernel.gamma?"),
        ("kernel.gama=1", "did you mean kernel.gamma?"),
        ("kernal=rbf", "did you mean kernel?"),
        ("kernel=rbff", "linear, poly, rbf, sigmoid"),
        ("kernel.gamma=-1", "gamma"),
        ("kernel.gamma=big", "gamma"),
        ("kernel.degree=1.5", "kernel.degree=1.5"),
        ("solver=linear", "linear"),
        ("+solver.stepp=1", "stepp"),
        ("solver.step=1", "solver=gradient"),
        ("dataset.path=a.csv", "dataset=file"),
        ("dataset=file", "dataset.path"),
        ("tol=inf", "tol=inf"),
        ("test_size=1", "less than 1"),
        ("seed=-1", "seed=-1"),
        ("cv=1", "cv=1"),
        ("scale=unit", "'minmax'"),
        ("multiclass=all", "'ovo'"),
        ("class_weight=even", "'balanced'"),
        ("n_jobs=0", "n_jobs"),
        ("~tol", "tol is missing"),
        ("C=(1", "Cannot read 'C=(1'"),
        ("C=1,10", "add -m"),
        ("C=${nothing}", "nothing"),
        ("svmlab=2", "svmlab=2"),
    ],
)
def test_a_bad_setting_is_refused_in_one_line(make_settings, override, words):
    with pytest.raises(UserError) as refusal:
        make_settings(override)
    assert words in str(refusal.value)
    assert "\n" not in str(refusal.value)


def test_every_kernel_and_solver_has_its_config_file(repository, make_settings):
    options = {g: {p.stem for p in repository.glob(f"conf/{g}/*")} for g in ("kernel", "solver")}
    assert options == {"kernel": set(KERNELS), "solver": {"auto", *SOLVERS}}
    for name in KERNELS:
        overrides = (f"kernel={name}", "kernel.gamma=1", "kernel.degree=2", "kernel.coef0=1")
        assert make_settings(*overrides).kernel.name == name
    for name in SOLVERS:
        assert make_settings("kernel=linear", f"solver={name}").solver.name == name


def test_settings_that_a_run_does_not_use_are_left_out(make_settings):
    linear = flatten(make_settings("kernel=linear", "kernel.gamma=3", "force=true").used())
    assert linear["kernel"] == "linear"
    assert not {"kernel.gamma", "kernel.degree", "force", "plots.show"} & linear.keys()
    searched = flatten(make_settings("search=grid", "kernel=poly").used())
    assert "kernel.degree" in searched
    assert not {"C", "kernel.gamma"} & searched.keys()


def test_only_a_sweep_cross_validates_unasked(make_settings):
    assert make_settings().cv == 0
    assert make_settings(sweep=True).cv == 5
    assert make_settings("cv=3").cv == 3
    assert make_settings("cv=0", sweep=True).cv == 0


def test_a_stage_cannot_read_a_setting_that_it_did_not_declare(make_settings):
    view = make_settings("C=3").only(["C"])
    assert view.C == 3
    with pytest.raises(AttributeError):
        _ = view.tol
