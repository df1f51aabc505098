"""Compose conf/ with Hydra, and put its faults into one line."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import yaml
from hydra import compose, initialize_config_dir
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from svmlab.errors import UserError
from svmlab.stages.settings import flatten, unknown_setting


def compose_config(conf: Path, overrides: Sequence[str] = ()) -> dict[str, Any]:
    with explained(conf), initialize_config_dir(str(conf), version_base="1.3"):
        return plain(compose("config", list(overrides)))


def plain(config: DictConfig, *, resolve: bool = True) -> dict[str, Any]:
    return cast(dict, OmegaConf.to_container(config, resolve=resolve, throw_on_missing=True))


@contextmanager
def explained(conf: Path) -> Iterator[None]:
    try:
        yield
    except (HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
        raise UserError(_explain(error, conf)) from error
    except ValueError as error:
        if not str(error).startswith("Config group override"):  # Hydra has no class for it
            raise
        remedy = "write none where it is offered, as in reference=none, or leave the setting out"
        raise UserError(f"A choice from conf/ is a name, not null or a number; {remedy}.") from None


def _explain(error: Exception, conf: Path) -> str:
    message = str(error)
    if isinstance(error, MissingConfigException) and error.options:
        group, _, option = str(error.missing_cfg_file).rpartition("/")
        return f"{group}={option} is unknown; use one of {', '.join(error.options)}."
    if isinstance(error, OverrideParseException):
        remedy = "write SETTING=VALUE, with special characters in quotes: \"SETTING=['a (b)']\""
        return f"Cannot read {error.override!r}; {remedy}."
    if found := re.match(r"Could not override '(.*?)'", message):
        return _unknown(found[1], conf)
    if found := re.match(r"Ambiguous value for argument '(.*)'", message):
        return f"{found[1]} has several values; add -m to run each of them."
    if isinstance(error, yaml.YAMLError):
        return f"A config file is not valid YAML: {' '.join(message.split())}"
    lines = f"{message}\n{error.__cause__ or ''}".splitlines()
    return " ".join(line for line in lines if line and not line.startswith((" ", "\t")))


def _unknown(name: str, conf: Path) -> str:
    """It may be a typo, or a setting of an option that was not chosen."""
    owners: dict[str, list[str]] = {}
    for path in sorted(conf.glob("*/*.yaml")):
        group = path.parent.name
        for key in flatten({group: _read(path)}) if group != "experiment" else [group]:
            owners.setdefault(key, []).append(f"{group}={path.stem}")
    if name in owners:
        return f"{name} is a setting of {' and '.join(owners[name])} only; choose that too."
    return unknown_setting(name, [*flatten(_read(conf / "config.yaml")), *owners])


def _read(path: Path) -> dict[str, Any]:
    return yaml.safe_load(path.read_bytes()) or {}
