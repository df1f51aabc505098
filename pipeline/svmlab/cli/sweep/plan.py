"""From a job's overrides to its checked settings, its name and its fingerprint."""

import re
import shlex
from collections.abc import Sequence

from omegaconf import DictConfig, open_dict

from svmlab.cli.config import explained, plain
from svmlab.cli.sweep.composer import Composer, parse_override, typed_overrides
from svmlab.errors import UserError
from svmlab.project import Project
from svmlab.stages.fingerprints import run_fingerprint, stage_fingerprints
from svmlab.stages.settings import load_settings
from svmlab.tracking.record import spell
from svmlab.tracking.sweep_jobs import Job


def plan(overrides: tuple[str, ...], sweep: DictConfig, composer: Composer, at: Project) -> Job:
    swept = _swept(overrides, sweep)
    if "tracking.experiment" in swept:
        raise UserError("A sweep is logged to one experiment; give tracking.experiment one value.")
    with explained(at.conf):
        config = composer.load_sweep_config(sweep, list(overrides))
        values = plain(_without_hydra(config))
    settings = load_settings(values, at.root, sweep=True)
    return Job(overrides, swept, settings, run_fingerprint(stage_fingerprints(settings)))


def command(flags: Sequence[str], overrides: Sequence[str]) -> str:
    """The single run with these overrides, for a POSIX shell."""
    kept = [line for line in overrides if parse_override(line).key_or_group != "force"]
    return " ".join(map(_for_shell, ["svmlab", "run", *kept, *flags]))


def _without_hydra(config: DictConfig) -> DictConfig:
    with open_dict(config):
        del config["hydra"]
    return config


def _swept(overrides: Sequence[str], sweep: DictConfig) -> dict[str, str]:
    typed = map(parse_override, typed_overrides(sweep.hydra))
    fixed = {override.key_or_group for override in typed if not override.is_sweep_override()}
    given = {override.key_or_group: override.value() for override in map(parse_override, overrides)}
    # Text keeps the backslash that hid a "${" from OmegaConf.
    return {k: spell(value).replace("\\${", "${") for k, value in given.items() if k not in fixed}


def _for_shell(word: str) -> str:
    """Hydra's single quotes read better inside double ones than as shlex escapes them."""
    return f'"{word}"' if "'" in word and not re.search(r'["$`\\!]', word) else shlex.quote(word)
