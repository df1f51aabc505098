import pickle

from hydra import initialize_config_dir
from hydra.core.global_hydra import GlobalHydra
from hydra.types import RunMode
from hypothesis import given, settings
from hypothesis import strategies as st
from omegaconf import OmegaConf

from svmlab.cli.sweep.composer import Composer

OVERRIDES = [
    *("kernel=poly", "kernel.degree=2", "kernel.gamma=1e-3", "C=inf", "C=${tol}", "seed=3"),
    *("experiment=kernel_binary", "search=grid", "solver=gradient", "~plots.show", "+kernel.new=1"),
    *("class_weight={a:2}", "++class_weight.b=3", "tracking.experiment='a \\${b}'"),
]


@settings(derandomize=True, database=None, deadline=None, max_examples=12)
@given(overrides=st.lists(st.sampled_from(OVERRIDES), unique=True, max_size=6))
def test_it_composes_what_hydra_does(repository, overrides):
    with initialize_config_dir(str(repository / "conf"), version_base="1.3"):
        loader = GlobalHydra.instance().config_loader()
        sweep = loader.load_configuration("config", [], RunMode.MULTIRUN)
        composer = pickle.loads(pickle.dumps(Composer(loader)))  # as a worker gets it
        ours, hydras = (one.load_sweep_config(sweep, overrides) for one in (composer, loader))
    assert OmegaConf.to_container(ours) == OmegaConf.to_container(hydras)
