"""Run the commands and code that the manual's pages show, in order, as a reader would."""

import re
import shlex
import shutil
from contextlib import chdir, redirect_stdout
from io import StringIO

import pytest

PAGES = ["README.md", "docs/tutorial.md"]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
SETUP = re.compile(r"(make|pip|uv|git clone|source|\.|python3? -m (pip|venv)|cd svmlab)(\s|$)")
SERVERS = {("svmlab", "ui"): ["--no-browser"], ("mlflow", "models"): []}
DIGITS = re.compile(r"\d[\d.,e+-]*")


class Reader:
    """Stands in a project that is set up. RUN_ID is the last id that a command printed."""

    def __init__(self, place, serve):
        self.place, self.serve = place, serve
        self.printed, self.names, self.replacements = "", {}, {}

    def follow(self, language, text):
        if language == "python":
            with chdir(self.place.root), redirect_stdout(StringIO()) as out:
                exec(self._filled(text), self.names)
            self.printed = out.getvalue()
        elif language in ("sh", "bash", "shell"):
            lines = text.replace("\\\n", "").splitlines()
            self.printed = "".join(self._type(self._filled(line)) for line in lines)
        elif language == "output":
            printed = [_outline(line) for line in self.printed.splitlines()]
            for line in text.splitlines():
                assert any(map(_pattern(line).fullmatch, printed)), f"{line}\n\n{self.printed}"

    def _filled(self, text):
        for old, new in self.replacements.items():
            text = text.replace(old, new)
        return text

    def _type(self, line):
        words = shlex.split(line, comments=True)
        if not words or SETUP.match(line):
            return ""
        if words[0] == "cd":
            self.place.root /= words[1]
            return ""
        if (options := SERVERS.get(tuple(words[:2]))) is not None:
            port = self.serve([*words, *options], self.place.root)
            self.replacements["127.0.0.1:5000"] = f"127.0.0.1:{port}"
            return ""
        if words[0] == "svmlab" and not {"|", ">", "&&", "--help", "--version"} & set(words):
            outcome = self.place.svmlab(*words[1:])
        else:
            outcome = self.place.shell("sh", "-ec", line)
        for run_id in re.findall(r"\brun ([0-9a-f]{32})\b", outcome.out):
            self.replacements["RUN_ID"] = run_id
        for folder in re.findall(r"(?m)^Results: (.*)", outcome.out):
            self.replacements["RUN_FOLDER"] = folder
        return outcome.out + outcome.err


def _outline(line):
    """Figures vary with the machine, so only the words around them are compared."""
    return " ".join(DIGITS.sub("0", line).split())


def _pattern(line):
    """Three dots, RUN_ID and RUN_FOLDER stand for any text."""
    parts = re.split(r"\.\.\.|RUN_ID|RUN_FOLDER", line)
    return re.compile(".*".join(re.escape(_outline(part)) for part in parts))


@pytest.mark.parametrize("page", PAGES)
def test_what_a_page_shows_works(page, workspace, repository, serve):
    blocks = BLOCK.findall((repository / page).read_text(encoding="utf-8"))
    if not blocks:
        pytest.skip(f"{page} shows no code")
    shutil.copytree(repository / "docs/examples", workspace.root / "docs/examples")
    workspace.commit()
    reader = Reader(workspace, serve)
    for language, text in blocks:
        reader.follow(language, text)
