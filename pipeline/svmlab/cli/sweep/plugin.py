"""Step between whichever sweeper and launcher were chosen.

That is the one place where all jobs are known before any has run, and where an error stops them:
Hydra turns an exception in a callback into a warning.
"""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from hydra.core.plugins import Plugins
from hydra.core.utils import JobReturn, JobStatus
from hydra.experimental.callback import Callback
from hydra.plugins.launcher import Launcher
from hydra.types import HydraContext
from omegaconf import DictConfig, open_dict

if TYPE_CHECKING:
    from svmlab.cli.sweep.session import Sweep

OVERRIDE = f"++hydra.callbacks.svmlab._target_={__name__}.Interpose"


class Interpose(Callback):
    def on_multirun_start(self, config: DictConfig, **kwargs: Any) -> None:
        sys.modules[Relay.__module__] = sys.modules[__name__]
        Plugins.instance().register(Relay)
        sweeper, launcher = config.hydra.sweeper, config.hydra.launcher
        with open_dict(launcher):
            launcher.chosen = launcher._target_
            launcher._target_ = f"{Relay.__module__}.{Relay.__name__}"
            if sweeper._target_.endswith(".BasicSweeper"):
                # Every job is checked before the first one runs, so we cut the batches ourselves.
                launcher.batch_limit, sweeper.max_batch_size = sweeper.max_batch_size, None


class Relay(Launcher):
    __module__ = "hydra_plugins.svmlab"  # Hydra accepts plugins from this namespace only

    def __init__(self, **chosen_launchers_options: Any) -> None:
        self.sweep: Sweep

    def setup(self, *, hydra_context: HydraContext, task_function: Any, config: DictConfig) -> None:
        with open_dict(launcher := config.hydra.launcher):
            launcher._target_ = launcher.pop("chosen")
            limit = launcher.pop("batch_limit", None)
        self.sweep = task_function.begin_sweep(hydra_context, config, limit)

    def launch(
        self, job_overrides: Sequence[Sequence[str]], initial_job_idx: int
    ) -> Sequence[JobReturn]:
        return list(map(_returned, job_overrides, self.sweep.run(job_overrides)))


def _returned(overrides: Sequence[str], score: float | None) -> JobReturn:
    """A failed job scores 0, since sweepers end at an error and at NaN."""
    result = JobReturn(overrides, status=JobStatus.COMPLETED)
    result.return_value = score or 0.0
    return result
