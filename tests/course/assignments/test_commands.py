"""Handing out a private copy, keeping edited files, and refusing a source that could leak."""

from pathlib import Path

import nbformat
import pytest

from companion.course.assignments.source import read_source
from companion.course.cli import main
from companion.course.errors import CourseError
from companion.teaching.checks import CheckFailed

QUIZ = (Path(__file__).parents[1] / "grading" / "quiz.md").read_text(encoding="utf-8")


def write(action, tmp_path, text=QUIZ):
    (tmp_path / "quiz.md").write_text(text, encoding="utf-8")
    return main(["assignments", action, str(tmp_path / "out"), "--source", str(tmp_path)])


def test_a_varied_copy_brings_its_own_checks(tmp_path):
    assert write("release", tmp_path) == 0
    assert write("release", tmp_path, QUIZ.replace("p / (1 - p)", "(1 - p) / p")) == 0
    cells = {c.id: c.source for c in nbformat.read(tmp_path / "out" / "quiz.ipynb", 4).cells}
    exec(f"{cells['checks']}\nodds = lambda p: 1 / p - 1\n{cells['check-odds']}", {})
    with pytest.raises(CheckFailed):
        exec(f"{cells['checks']}\nodds = lambda p: p / (1 - p)\n{cells['check-odds']}", {})


def test_a_copy_whose_solutions_no_longer_agree_is_not_handed_out(tmp_path, capsys):
    text = QUIZ + "\n```{code-cell} ipython3\n:tags: [agreement]\nsame(odds(0.2), 0.25)\n```\n"
    assert write("release", tmp_path, text.replace("p / (1 - p)", "(1 - p) / p")) == 1
    assert "no longer agree" in capsys.readouterr().err and not (tmp_path / "out").exists()
    assert write("release", tmp_path, text) == 0


@pytest.mark.parametrize("action", ["release", "solutions"])
def test_an_edited_notebook_is_never_overwritten(tmp_path, capsys, action):
    write("release", tmp_path)
    path = tmp_path / "out" / "quiz.ipynb"
    edited = path.read_bytes().replace(b"YOUR ANSWER HERE", b"My answer")
    path.write_bytes(edited)
    assert write(action, tmp_path) == 1
    assert path.read_bytes() == edited and "quiz.ipynb" in capsys.readouterr().err


def test_solutions_do_not_replace_the_notebooks_that_are_to_be_handed_out(tmp_path):
    write("release", tmp_path)
    assert write("solutions", tmp_path) == 1
    assert b"p / (1 - p)" not in (tmp_path / "out" / "quiz.ipynb").read_bytes()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[wrong]", "[wrnog]", "at most one tag"),
        (":tags: [wrong]\n", "", "defined outside its answer cell"),
        (":tags: [marking]\n", "", "'Question' is not defined"),
        ("    ### END SOLUTION\n", "", "needs its ### END SOLUTION"),
        ('"written"', '"writen"', "A written answer starts"),
        ("# This overflows at z = −800.\n", "", "must start with its hint"),
        ('Question("loss"', 'Question("odds"', "its own name"),
        ("softplus(-margins)", "-np.log(sigmoid(margins))", "question loss: The solution fails"),
    ],
)
def test_a_slip_in_the_source_is_named(tmp_path, old, new, message):
    (tmp_path / "quiz.md").write_text(QUIZ.replace(old, new), encoding="utf-8")
    with pytest.raises(CourseError, match=message):
        read_source(tmp_path / "quiz.md")
