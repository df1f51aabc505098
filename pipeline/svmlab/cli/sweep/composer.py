"""Compose a sweep's configs quickly. Hydra reads all of conf/ again for each job, twice."""

import pickle
from collections.abc import Sequence
from functools import cache
from typing import Any

from hydra.core.config_loader import ConfigLoader
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException


@cache
def parse_override(line: str) -> Override:
    return OverridesParser.create().parse_override(line)


def typed_overrides(hydra: Any) -> Any:
    """Those in Hydra's own config, as they were given: reading them would resolve ${...}."""
    return OmegaConf.to_container(hydra.overrides.task, resolve=False)


class Composer:
    """Hydra's loader, but it composes once for each choice of config files, and then sets values.

    It travels to the workers, so editing conf/ does not change the jobs that are still waiting.
    """

    def __init__(self, loader: ConfigLoader) -> None:
        self._loader = loader
        self._is_group: dict[str, bool] = {}
        self._composed: dict[tuple[str, ...], bytes] = {}  # unpickling is the fastest deep copy

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # asked for while it is unpickled
            raise AttributeError(name)
        return getattr(self._loader, name)

    def load_sweep_config(self, master_config: DictConfig, sweep_overrides: list[str]) -> Any:
        values = self._values(sweep_overrides)
        choices = tuple(line for line in sweep_overrides if line not in values)
        if choices not in self._composed:
            composed = self._loader.load_sweep_config(master_config, list(choices))
            self._composed[choices] = pickle.dumps(composed)
        config = pickle.loads(self._composed[choices])
        try:
            for override in map(parse_override, values):
                OmegaConf.update(config, override.key_or_group, override.value(), merge=True)
        except OmegaConfBaseException:  # Hydra words it best
            return self._loader.load_sweep_config(master_config, sweep_overrides)
        config.hydra.overrides.task = sweep_overrides
        config.hydra.job.override_dirname = _dirname(config, sweep_overrides)
        return config

    def _values(self, lines: Sequence[str]) -> list[str]:
        """The overrides that only set a value, and so may be applied last."""
        keys = {line: parse_override(line).key_or_group for line in lines}
        reshaped = {key.partition(".")[0] for line, key in keys.items() if line[0] in "+~"}
        for key in set(keys.values()) - set(self._is_group):
            self._is_group[key] = bool(self._loader.get_group_options(key))
        return [
            line
            for line, key in keys.items()
            if line.startswith(f"{key}=")
            and not self._is_group[key]
            and key.partition(".")[0] not in reshaped
        ]


def _dirname(config: DictConfig, lines: Sequence[str]) -> str:
    form = config.hydra.job.config.override_dirname
    kept = [line for line in lines if parse_override(line).key_or_group not in form.exclude_keys]
    return form.item_sep.join(sorted(kept)).replace("=", form.kv_sep)
