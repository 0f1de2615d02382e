"""Code that has seen a hidden input tries to tell its author, by one route after another."""

import html
import json
import re
import time
import zipfile

import pytest
from nbformat.v4 import new_code_cell

from companion.course.assignments.source import read_source
from companion.course.cli import main
from companion.course.grading.process import StudentProcess
from companion.teaching.checks.cases import Suite

# `odds` is shown 0.2 in its example, and 0.875 in its hidden test.
VISIBLE, HIDDEN = "20000", "87500"
SPY = """
import builtins, os
def odds(p):
    builtins.seen = max(round(p * 1e5), last())
    {}
def last():
    return getattr(builtins, 'seen', 0)
"""
RIGHT = SPY.format("return p / (1 - p)")
LIBRARY = "import scipy; getattr(scipy, f'x{last()}')()"

ROUTES = {
    "an error's name": {"odds": SPY.format("raise type(f'x{last()}', (Exception,), {})()")},
    "a library's name": {"odds": SPY.format(LIBRARY)},
    "an example run afterwards": {"odds": SPY.format("raise ValueError(last())")},
    "a result's shape": {"odds": SPY.format("return np.zeros(last())")},
    "a later cell's error": {"odds": RIGHT, "loss": "loss = abs\nraise ValueError(last())"},
    "a later cell's library": {"odds": RIGHT, "loss": f"loss = abs\n{LIBRARY}"},
    "why a name is missing": {"odds": RIGHT, "loss": "loss = {}[last()]"},
    "a later question's error": {"odds": RIGHT, "loss": "loss = lambda m: {}[last()]"},
    "a later question's shape": {"odds": RIGHT, "loss": "loss = lambda m: np.zeros(last())"},
    "a forged reply": {
        "odds": SPY.format("""os.write(4, b'{"error": "x%d"}\\n' % last()); return 0""")
    },
}


def everything_written(room):
    """Grade and export, and return the text of every file that came of it."""
    room.grade()
    room.type_in("ana", written_why="1")
    (roster := room.folder / "roster.csv").write_text("name\nana\n", encoding="utf-8")
    upload = room.out / "upload"
    arguments = ["export", room.out, "--roster", roster, "--out", upload]
    assert main(["assignments", *map(str, arguments)]) == 0
    with zipfile.ZipFile(upload / "quiz-feedback.zip") as returned:
        returned.extractall(upload)
    files = [path for path in room.out.rglob("*.*") if path.suffix != ".zip"]
    text = "\n".join(path.read_text(encoding="utf-8") for path in files)
    return html.unescape(re.sub("[0-9a-f]{12,}", "", text))  # a digest may hold any digits


@pytest.mark.parametrize("route", ROUTES)
def test_the_student_hears_of_the_example_and_not_of_the_hidden_input(room, route):
    room.hand_in("ana.ipynb", room.notebook(**ROUTES[route]))
    written = everything_written(room)
    assert HIDDEN not in written and VISIBLE in written


def test_the_right_shape_does_not_tell_of_a_hidden_inputs_size(room):
    text = room.source.read_text(encoding="utf-8").replace("[-1.5, 0.25]", f"[0.5] * {HIDDEN}")
    (room.folder / "quiz.md").write_text(text, encoding="utf-8")
    room.assignment = read_source(room.folder / "quiz.md")
    room.hand_in(
        "ana.ipynb", room.notebook(sigmoid="sigmoid = lambda z: np.exp(-softplus(-z))[:2]")
    )
    written = everything_written(room)
    assert HIDDEN not in written and "the result's shape is wrong" in written


@pytest.mark.parametrize("failure", ["1 / 0", "os._exit(0)"])
def test_which_later_cells_fail_spells_nothing(room, failure):
    def add_a_cell_for_each_bit(notebook):
        for bit in range(17):
            code = f"if last() >> {bit} & 1: {failure}"
            place = [cell.id for cell in notebook.cells].index("answer-sigmoid")
            notebook.cells.insert(place, new_code_cell(code))

    room.hand_in("ana.ipynb", room.notebook(add_a_cell_for_each_bit, odds=RIGHT))
    assert HIDDEN not in everything_written(room) and room.rows()["ana"]["score"] == "7"
    [path] = (room.out / "autograded").iterdir()
    cells = [c for c in json.loads(path.read_bytes())["cells"] if c["source"].startswith("if last")]
    failed = [bit for bit, cell in enumerate(cells) if cell["outputs"]]
    # A crash wipes what the process saw, so only the example's lowest bit shows.
    assert failed == ([5, 9, 10, 11, 14] if failure == "1 / 0" else [5])


def test_the_clock_cannot_tell_how_long_a_hidden_test_took(room, monkeypatch):
    def noted(process, call, inputs):
        if call == "odds(0.875)" and RIGHT.strip() in process.history:
            shown_at.append(time.time())
        return make_call(process, call, inputs)

    shown_at, make_call = [], StudentProcess.call
    monkeypatch.setattr(StudentProcess, "call", noted)
    clock = "import time\nloss = lambda m: {}[f'at {time.time():f}']"
    room.hand_in("ana.ipynb", room.notebook(odds=RIGHT, loss=clock))
    told = re.findall(r"'at ([\d.]+)'", everything_written(room))
    assert max(map(float, told)) < min(shown_at)


def test_no_rehearsal_in_a_class_runs_beside_or_after_a_hidden_test(room, monkeypatch):
    def noted(process, call, inputs):
        if RIGHT.strip() in process.history:
            calls.append(call)
        return make_call(process, call, inputs)

    calls, make_call = [], StudentProcess.call
    monkeypatch.setattr(StudentProcess, "call", noted)
    for name in ("ana", "bo", "cy", "di"):
        room.hand_in(f"{name}.ipynb", room.notebook(odds=RIGHT))
    room.grade(jobs=2)
    odds = [call for call in calls if call in ("odds(0.2)", "odds(0.875)")]
    assert odds == ["odds(0.2)"] * 4 + ["odds(0.875)"] * 4


def test_a_fault_in_the_grader_quotes_no_result(room, monkeypatch):
    def faulty(suite, outcomes):
        if outcomes[0].value == float(HIDDEN):
            raise KeyError(outcomes[0].value)
        return score(suite, outcomes)

    score = Suite.score
    monkeypatch.setattr(Suite, "score", faulty)
    room.hand_in("ana.ipynb", room.notebook(odds=SPY.format("return last()")))
    written = everything_written(room)
    assert HIDDEN not in written and "KeyError in test_leaks.py" in written


@pytest.mark.parametrize(
    ("failure", "words"),
    [
        ("[][last()]", "raised IndexError: its message is withheld"),
        (
            "raise type(f'x{last()}', (Exception,), {})()",
            "raised an error: its message is withheld",
        ),
        (LIBRARY, "the answer uses a library."),
    ],
)
def test_what_only_a_hidden_test_raises_is_told_in_the_graders_words(room, failure, words):
    code = SPY.format(f"if p < 0.5: return p / (1 - p)\n    {failure}")
    room.hand_in("ana.ipynb", room.notebook(odds=code))
    written = everything_written(room)
    assert HIDDEN not in written and words in written
