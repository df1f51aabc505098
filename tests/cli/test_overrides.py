from pathlib import Path

import pytest
from hydra.core.override_parser.overrides_parser import OverridesParser
from hypothesis import given, settings
from hypothesis import strategies as st
from omegaconf import OmegaConf

from svmlab.cli.overrides import hydra_arguments, quote


def values(override, *, sweep):
    word, *_ = hydra_arguments([override], Path.cwd(), sweep=sweep)
    parsed = OverridesParser.create().parse_override(word)
    return [v.text for v in parsed.value().list] if parsed.is_sweep_override() else [parsed.value()]


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from([*"a é,()=[]{}$\\'\":", "${"]), min_size=1).map("".join))
def test_quoted_text_comes_through_hydra_and_omegaconf_unchanged(text):
    value = OverridesParser.create().parse_override(f"key={quote(text)}").value()
    assert OmegaConf.create({"key": value}).key == text


@pytest.mark.parametrize(
    ("override", "sweep", "expected"),
    [
        ("dataset.path=a,b.csv", False, ["a,b.csv"]),
        ("dataset.path=a,b.csv", True, ["a,b.csv"]),
        ("dataset.path=é (1).csv,b.csv", True, ["é (1).csv", "b.csv"]),
        ("dataset.target='a, b'", True, ["a, b"]),
        ("dataset.target=null", False, [None]),
        ("dataset.decimal=,", True, [","]),
    ],
)
def test_a_comma_sweeps_unless_the_value_is_a_file(
    tmp_path, monkeypatch, override, sweep, expected
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a,b.csv").touch()
    assert values(override, sweep=sweep) == expected


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("[größe (m²), ${x},<b>x</b>,it's]", ["größe (m²)", "${x}", "<b>x</b>", "it's"]),
        ("size [m],=1+1", ["size [m]", "=1+1"]),
        ("['a, b',c]", ["a, b", "c"]),
        ("[]", []),
    ],
)
def test_names_in_a_list_need_no_inner_quotes(typed, expected):
    (value,) = values(f"dataset.drop={typed}", sweep=False)
    assert list(OmegaConf.create({"key": value}).key) == expected


def test_lists_of_names_can_be_swept():
    word, _ = hydra_arguments(["dataset.drop=[a b,é],[]"], Path.cwd(), sweep=True)
    assert word == "dataset.drop=['a b','é'],[]"
