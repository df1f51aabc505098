from contextlib import nullcontext

import pytest

from svmlab.stages import graph
from svmlab.stages.cache import run_stages
from svmlab.stages.results import Result


@pytest.fixture(scope="session")
def compute(make_settings, tmp_path_factory):
    """Run every stage but the plots, which take longest, and return each stage's `Result`."""
    cache = tmp_path_factory.mktemp("cache")

    def run(*overrides):
        settings = make_settings(*overrides)
        with pytest.MonkeyPatch.context() as patch:
            patch.setitem(graph.STAGES, "plot", graph.Stage("", "plot:", wanted=lambda _: False))
            results = run_stages(settings, cache, lambda *_: nullcontext(lambda text: None))
        return {name: Result(folder) for name, folder in results.folders.items()}

    return run
