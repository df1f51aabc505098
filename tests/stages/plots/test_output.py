import os
import shutil
import subprocess
import sys

import matplotlib
import numpy as np
import pytest
from PIL import Image
from sklearn.datasets import make_classification

from svmlab.stages import plots
from svmlab.stages.plots.sheet import message
from svmlab.stages.plots.style import styled

SCRIPT = """
import sys
from pathlib import Path
from svmlab.errors import UserError
from svmlab.stages import plots

results = {"param_C": [1, 2], "mean_test_score": [0.5, 0.6]}
figures = {name: plots.search_figure(results) for name in ("first_one", "second")}
plots.save(figures, Path("."))
assert "matplotlib.pyplot" not in sys.modules

def close(event):
    print(event.canvas.manager.get_window_title())
    timer = event.canvas.new_timer(1)
    timer.single_shot = True
    timer.add_callback(sys.modules["matplotlib.pyplot"].close, event.canvas.figure)
    timer.start()

for figure in figures.values():
    figure.canvas.mpl_connect("draw_event", close)
try:
    plots.show(figures)
except UserError as error:
    print(error)
"""


def run_script(folder, *prefix, **variables):
    kept = {k: v for k, v in os.environ.items() if "DISPLAY" not in k and k != "MPLBACKEND"}
    command = [*prefix, sys.executable, "-c", SCRIPT]
    done = subprocess.run(
        command, cwd=folder, env=kept | variables, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_the_same_run_gives_the_same_bytes_whatever_the_users_style(draw, tmp_path):
    X, y = make_classification(3000, 6, random_state=0)
    first = plots.save(draw(X, y, compared=True)[1], tmp_path / "a" / "new")
    with matplotlib.rc_context({"text.usetex": True, "axes.grid": True, "font.size": 30}):
        second = plots.save(draw(X, y, compared=True)[1], tmp_path / "b")
        assert matplotlib.rcParams["font.size"] == 30
    assert [path.stem for path in first] == list(plots.RUN_FIGURES)
    assert [path.read_bytes() for path in first] == [path.read_bytes() for path in second]


def test_saved_text_looks_as_matplotlib_draws_it(tmp_path):
    with styled(), matplotlib.rc_context({"text.hinting": "no_hinting"}):
        figure = message("Heading", "größe (m²)", "A note, with descenders: gjpqy.")
        figure.savefig(tmp_path / "theirs.png")
    paths = [*plots.save({"ours": figure}, tmp_path), tmp_path / "theirs.png"]
    ours, theirs = (np.ravel(Image.open(path).convert("L").reduce(4)) for path in paths)
    assert np.corrcoef(ours, theirs)[0, 1] > 0.95


def test_a_file_that_cannot_be_written_is_an_error(tmp_path):
    (tmp_path / "taken.png").mkdir()
    with pytest.raises(OSError, match="taken"):
        plots.save({"taken": message("Heading", "", "")}, tmp_path)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a screen")
@pytest.mark.parametrize("variables", [{}, {"MPLBACKEND": "TkAgg"}])
def test_showing_without_a_screen_says_so_in_one_line(tmp_path, variables):
    (line,) = run_script(tmp_path, **variables)
    assert "no screen" in line


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs xvfb-run")
def test_showing_opens_a_window_for_each_figure(tmp_path):
    pytest.importorskip("tkinter")
    # By default Xvfb restarts when Matplotlib's probe disconnects, and Tk may find it gone.
    screen = "xvfb-run", "-a", "-s", "-noreset -screen 0 1280x1024x24"
    assert set(run_script(tmp_path, *screen)) == {"svmlab: first one", "svmlab: second"}
