"""Full and read-only file systems, mounted where only the command sees them."""

import re

import pytest

from svmlab.project import PACKAGE

KEPT = "and repeat the command; finished results are kept."


def errors(outcome):
    return [line for line in outcome.err.splitlines() if " s, " not in line]


def test_a_full_disk_gives_one_line_and_loses_nothing(computed, isolated, quick):
    run = " ".join(("svmlab", *quick))
    script = f"""
        mv outputs before; mkdir outputs; mount -t tmpfs -o size=20m none outputs
        cp -a before/. outputs
        fill() {{ cat /dev/zero >> outputs/filler 2> /dev/null || truncate -s -$1 outputs/filler; }}
        fill 8K; {run} dataset.n_samples=5000 || echo "status $?"
        rm outputs/filler
        fill $(($(du -sk before/cache/plot | cut -f1) + 200))K; {run} || echo "status $?"
        rm outputs/filler
        {run}
        cp outputs/mlflow.db before
    """
    outcome = computed.shell(*isolated, script)
    assert re.findall(r"status (\d+)", outcome.out) == ["1", "1"]
    assert outcome.out.count("Reused:  prepare, fit_custom, compare, plot") == 2
    first, second = errors(outcome)
    assert re.fullmatch(f"Error: The disk is full.*Free some space {KEPT}", first)
    assert re.fullmatch(f"Error: .*disk is full.*{KEPT}", second)
    (computed.root / "before" / "mlflow.db").replace(computed.root / "outputs" / "mlflow.db")
    newest, *others = (run.info.status for run in computed.mlflow_runs())
    assert newest == "FINISHED"
    assert set(others) <= {"FAILED", "KILLED"}


@pytest.mark.parametrize("command", ["run", "stage configure"])
def test_a_read_only_project_gives_one_line(workspace, isolated, command):
    script = f'mount --bind -o ro "$PWD" "$PWD"; cd "$PWD"; svmlab {command}'
    outcome = workspace.shell(*isolated, script, check=False)
    assert outcome.status == 1
    expected = f"Error: Read-only file system: .*outputs.*Work in a writable folder {KEPT}\n"
    assert re.fullmatch(expected, outcome.err)


def test_a_read_only_installation_runs_even_without_a_home(workspace, isolated, quick, tmp_path):
    script = f"""
        for folder in "{PACKAGE}" "$HOME"; do mount --bind -o ro "$folder" "$folder"; done
        unset XDG_CACHE_HOME XDG_CONFIG_HOME MPLCONFIGDIR NUMBA_CACHE_DIR
        svmlab {" ".join(quick)}
    """
    # Nothing compiled can be cached or loaded; unoptimised, compiling is quicker.
    outcome = workspace.shell(*isolated, script, env={"HOME": str(tmp_path), "NUMBA_OPT": "0"})
    assert "is compiling" in outcome.err
    (run,) = workspace.mlflow_runs()
    assert run.info.status == "FINISHED"
    assert workspace.client.list_artifacts(run.info.run_id, "plots")
