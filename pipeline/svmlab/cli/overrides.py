"""From the arguments as they were typed to the ones that Hydra parses."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from hydra.core.override_parser.types import Quote, QuotedString

from svmlab.data import LIST_KEYS, PATH_KEYS, TEXT_KEYS
from svmlab.project import located

is_override = re.compile(r"~|[^-].*=", re.DOTALL).match


def hydra_arguments(typed: Sequence[str], root: Path, *, sweep: bool) -> list[str]:
    """Overrides come first, since Hydra refuses a flag between two of them."""
    overrides = [_protect(word, root, sweep) for word in typed if is_override(word)]
    others = [word for word in typed if not is_override(word)]
    return [*overrides, *others, *(["--multirun"] if sweep else [])]


def quote(text: str) -> str:
    """Text that neither Hydra's grammar nor OmegaConf's interpolation will change."""
    literal = re.sub(r"(\\*)\$\{", r"\1\1\\${", text)
    return QuotedString(literal, Quote.single).with_quotes()


def _protect(override: str, root: Path, sweep: bool) -> str:
    name, _, value = override.partition("=")
    group, _, key = name.lstrip("+").partition(".")
    if group != "dataset" or key not in (*TEXT_KEYS, *LIST_KEYS) or value == "null":
        return override
    if key in LIST_KEYS:
        return f"{name}={_quote_items(value, sweep)}"
    # os.path, since Path raises on text that is too long to be a name.
    is_file = key in PATH_KEYS and os.path.isfile(located(Path.cwd(), value))  # noqa: PTH113
    if not is_file and re.fullmatch(r"""(['"]).*\1""", value):
        return override  # quoted by the user
    values = value.split(",") if sweep and not is_file and value != "," else [value]
    if key in PATH_KEYS:
        values = [_from_root(path, root) for path in values]
    return f"{name}={','.join(map(quote, values))}"


def _quote_items(value: str, sweep: bool) -> str:
    """Commas and the brackets of lists keep their meaning; each name between them is text."""
    if re.search(r"""(^|[,\[])\s*['"]""", value):
        return value  # quoted by the user
    if value.startswith("[") and value.endswith("]"):
        lists = (text.split(",") for text in re.split(r"\],\s*\[", value[1:-1]))
        return ",".join(f"[{_quote_each(items)}]" for items in lists)
    items = _quote_each(value.split(","))
    return items if sweep else f"[{items}]"


def _quote_each(items: list[str]) -> str:
    return ",".join(quote(item.strip()) for item in items if item.strip())


def _from_root(path: str, root: Path) -> str:
    """A typed path starts at the current folder, and a config's at the project's."""
    if located(Path(), path).is_absolute():
        return path
    return str(Path.cwd().relative_to(root) / path)
