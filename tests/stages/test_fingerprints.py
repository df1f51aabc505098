import pytest

from svmlab.stages.fingerprints import stage_fingerprints

FITS = {"fit_custom", "fit_reference", "cross_validate"}
AFTER = {"compare", "plot"}


@pytest.fixture
def changed(make_settings):
    def stages(first, second):
        one, other = (stage_fingerprints(make_settings("cv=3", *o)) for o in (first, second))
        return {name for name in one if one[name] != other[name]}

    return stages


@pytest.mark.parametrize(
    ("override", "stages"),
    [
        ("C=10", FITS | AFTER),
        ("kernel.gamma=2", FITS | AFTER),
        ("solver=cvxopt", {"fit_custom", "cross_validate"} | AFTER),
        ("reference=none", {"fit_reference"} | AFTER),
        ("seed=1", {"prepare"} | FITS | AFTER),
        ("C=1", set()),
        ("kernel.degree=5", set()),
        ("plots.show=true", set()),
        ("tracking.experiment=other", set()),
    ],
)
def test_a_setting_changes_only_the_stages_that_it_reaches(changed, override, stages):
    assert changed([], [override]) == stages


def test_a_search_serves_every_solver(changed):
    assert "search" not in changed(["search=grid"], ["search=grid", "solver=cvxopt", "C=5"])


def test_a_data_file_counts_by_its_content_and_not_its_folder(changed, tmp_path):
    def file(folder, text):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "rows.csv").write_text(text)
        return ["dataset=file", f"dataset.path='{tmp_path / folder / 'rows.csv'}'"]

    original = file("a", "x,y\n1,0\n2,1\n")
    assert changed(original, file("b", "x,y\n1,0\n2,1\n")) == set()
    assert changed(original, file("c", "x,y\n1,0\n3,1\n")) == {"prepare"} | FITS | AFTER
