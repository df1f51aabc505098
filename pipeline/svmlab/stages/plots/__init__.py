"""Figures of runs, searches and sweeps. Only `show` touches pyplot or a screen."""

from svmlab.stages.plots.output import save, show
from svmlab.stages.plots.run import RUN_FIGURES, run_figures
from svmlab.stages.plots.search import search_figure
from svmlab.stages.plots.side import Side
from svmlab.stages.plots.sweep import sweep_figures

__all__ = ["RUN_FIGURES", "Side", "run_figures", "save", "search_figure", "show", "sweep_figures"]
