from concurrent.futures import ThreadPoolExecutor

import pytest

from svmlab.errors import UserError
from svmlab.stages.folders import MANIFEST, is_whole, verify, writing


@pytest.fixture
def folder(tmp_path):
    with writing(tmp_path / "result") as out:
        (out / "value").write_text("first")
    return tmp_path / "result"


def test_an_interrupted_write_leaves_the_earlier_result(folder):
    def interrupted():
        with writing(folder) as out:
            (out / "value").write_text("second")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert is_whole(folder)
    assert (folder / "value").read_text() == "first"
    assert list(folder.parent.iterdir()) == [folder]


def test_a_reader_never_finds_a_recomputed_result_missing(folder):
    def recompute():
        for _ in range(50):
            with writing(folder) as out:
                (out / "value").write_text("second")

    with ThreadPoolExecutor(1) as thread:
        writer = thread.submit(recompute)
        while not writer.done():
            assert (folder / "value").read_text() in ("first", "second")
    writer.result()
    assert is_whole(folder)
    assert (folder / "value").read_text() == "second"


def test_a_result_with_other_files_leaves_none_of_the_earlier_ones(folder):
    with writing(folder) as out:
        (out / "failure").write_text("none")
    assert sorted(path.name for path in folder.iterdir()) == ["failure", MANIFEST]


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("value", "firsT", "value is missing or damaged"),
        (MANIFEST, '{"format": 1, "fi', "result is unfinished or damaged"),
        (MANIFEST, '{"format": 2}', "result has format 2"),
    ],
)
def test_a_damaged_or_newer_folder_is_refused_by_name(folder, name, text, words):
    (folder / name).write_text(text)
    with pytest.raises(UserError, match=words):
        verify(folder)
