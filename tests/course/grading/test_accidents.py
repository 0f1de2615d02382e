"""What happens in a real term. No mark that was earned or typed may be lost to it."""

import json
import shutil
from pathlib import Path

import pytest

from companion.course.assignments.source import read_source
from companion.course.grading import batch, marks, sandbox
from companion.course.grading.marking import Mark, Marking
from companion.course.grading.marks import Marks
from tests.course.grading.conftest import cells


@pytest.fixture
def private(room, monkeypatch):
    """A private copy whose odds are the other way up, beside the public ./assignments."""
    monkeypatch.chdir(room.folder)
    text = room.source.read_text(encoding="utf-8")
    for name, formula in [("assignments", "p / (1 - p)"), ("private", "(1 - p) / p")]:
        Path(name).mkdir()
        Path(name, "quiz.md").write_text(text.replace("p / (1 - p)", formula), encoding="utf-8")
    return read_source(Path("private/quiz.md")).questions[0].solution


def test_the_folder_remembers_its_source(room, no_running, private, capsys):
    room.hand_in("ana.ipynb", room.notebook(odds=private))
    assert room.command("--source", "private", "--no-sandbox") == 0
    assert room.command("--no-sandbox") == 0 and room.rows()["ana"]["score"] == "7"
    Path("private").rename("moved")
    assert room.command("--no-sandbox") == 1 and "--source" in capsys.readouterr().err
    assert room.rows()["ana"]["score"] == "7"


def test_an_interrupted_first_run_remembers_its_source(room, no_running, private, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    room.hand_in("ana.ipynb", room.notebook(odds=private))
    with monkeypatch.context() as patch:
        patch.setattr(batch, "say", interrupt)
        assert room.command("--source", "private", "--no-sandbox") == 130
    assert room.command("--no-sandbox") == 0 and room.rows()["ana"]["score"] == "7"


def test_work_set_from_one_copy_is_not_quietly_graded_from_another(room, no_running, capsys):
    text = room.source.read_text(encoding="utf-8")
    for name in ("spring", "autumn"):
        (room.folder / name).mkdir()
        stamped = text.replace("jupytext:", f"variant: {name}\njupytext:")
        (room.folder / name / "quiz.md").write_text(stamped, encoding="utf-8")
    room.hand_in(
        "ana.ipynb", room.notebook(lambda n: n.metadata.companion.update(variant="autumn"))
    )
    room.hand_in("bo.ipynb")  # the public notebook

    def statuses(source):
        code = room.command("--source", room.folder / source, "--no-sandbox")
        return code, *(row["status"] for row in room.rows().values())

    assert statuses("spring") == (0, "another copy", "another copy")
    assert capsys.readouterr().out.endswith("assignment: 2. Check --source.\n")
    assert statuses("autumn") == (0, "graded", "another copy")
    assert statuses("spring") == statuses(room.source.parent) == (1, "graded", "another copy")


def test_a_typed_over_mark_counts_and_shows_as_the_instructors(room, no_running):
    room.hand_in("ana.ipynb", room.notebook(loss="loss = abs"))
    room.hand_in("bo.ipynb")
    room.grade()
    room.type_in("ana", auto_loss="3", score="6", written_why="1")
    room.type_in("bo", total="9.5")
    for _ in range(2):
        rows = room.grade()
        assert cells(rows["ana"], "auto_loss score total") == ["3", "6", "7"]
        assert rows["ana"]["overruled"] == "auto_loss (was 0)" and "3 / 4" in room.page("ana")
        assert cells(rows["bo"], "total overruled") == ["9.5", "total (was empty)"]
    room.type_in("ana", auto_loss="")
    assert cells(room.grade()["ana"], "auto_loss score total overruled") == ["0", "3", "4", ""]


def test_a_namesake_in_a_later_download_gets_a_row_and_a_page(room, no_running):
    room.hand_in("zhangwei_48213_9120345_quiz.ipynb", room.notebook(why="The first."))
    room.grade()
    room.type_in("zhangwei", written_why="3")
    shutil.rmtree(room.inbox)
    room.hand_in("zhangwei_LATE_48214_9120399_quiz.ipynb", room.notebook(why="The second."))
    assert {name: cells(row, "late total") for name, row in room.grade().items()} == {
        "zhangwei (48213)": ["", "10"],
        "zhangwei (48214)": ["yes", ""],
    }
    assert "The first." in room.page("zhangwei (48213)")
    assert "The second." in room.page("zhangwei (48214)")


def test_a_penalty_takes_no_total_below_zero(room, no_running):
    room.hand_in("ana.ipynb")
    room.grade()
    room.type_in("ana", written_why="1", adjustment="-20")
    assert room.grade()["ana"]["total"] == "0"


def test_an_item_added_to_the_rubric_is_known_to_the_next_grading(room, no_running, capsys):
    room.hand_in("ana.ipynb")
    room.grade()
    with Marks(room.out).changing() as records:
        records.outline.rubrics["why"] = {"e": {"text": "Off topic", "cost": 2}}
    room.type_in("ana", rubric_why="e")
    assert room.command("--source", room.source.parent, "--no-sandbox") == 0
    assert room.rows()["ana"]["total"] == "8" and "a letter" not in capsys.readouterr().out


def test_work_marked_by_hand_and_a_row_typed_in_get_totals(room, no_running):
    room.hand_in("di.py", b"odds = 1")
    room.grade()
    room.type_in("di", score="5", written_why="2")
    room.type_in("Ed Park", id="48299", score="0")
    for _ in range(2):
        assert {name: row["total"] for name, row in room.grade().items()} == {
            "Ed Park": "0",
            "di": "7",
        }
    room.hand_in("parked_LATE_48299_9120345_quiz.ipynb")  # his work arrives after all
    rows = room.grade()
    assert list(rows) == ["di", "parked"]
    assert cells(rows["parked"], "score set_aside") == ["7", "score: 0"]


def test_a_spreadsheet_that_lay_open_undoes_nothing(room, no_running):
    room.hand_in("ana.ipynb")
    on_screen = room.grade()
    [key] = Marks(room.out).students()
    Marks(room.out).decide({key: {"written_why": "2"}})
    room.hand_in("bo.ipynb")
    room.grade()
    on_screen["ana"]["comment"] = "Good"
    room.save(on_screen)
    rows = room.grade()
    assert list(rows) == ["ana", "bo"] and cells(rows["ana"], "total comment") == ["9", "Good"]


def test_a_gradebook_that_excel_holds_catches_up_later(room, no_running, monkeypatch, capsys):
    def refuse(*arguments):
        raise PermissionError

    room.hand_in("ana.ipynb")
    room.grade()
    room.hand_in("bo.ipynb")
    with monkeypatch.context() as patch:
        patch.setattr(marks, "write_table", refuse)
        assert room.command("--source", room.source.parent, "--no-sandbox") == 1
    assert "Close it in Excel" in capsys.readouterr().err
    assert [student.row["score"] for student in Marks(room.out).students().values()] == ["7", "7"]


@pytest.mark.parametrize(
    ("text", "message"), [("import gone", "could not be started"), ("", "solution itself loses")]
)
def test_a_broken_environment_grades_nobody(room, monkeypatch, capsys, text, message):
    (room.folder / "site").mkdir()
    (room.folder / "site" / "numpy.py").write_text(text)
    monkeypatch.setattr(sandbox, "PACKAGE", room.folder / "site" / "companion")
    room.hand_in("ana.ipynb")
    assert room.command("--source", room.source.parent, "--no-sandbox") == 1
    assert message in capsys.readouterr().err and not (room.out / "gradebook.csv").exists()


def test_a_mended_grader_grades_again(room, no_running, monkeypatch):
    def faulty(marking, rehearsal=None):
        mended(marking)
        if "An answer." in [cell.source for cell in marking.cells]:
            marking.marks["loss"] = Mark(0, "")

    (code := room.folder / "package" / "marking.py").parent.mkdir()
    monkeypatch.setattr(batch, "PACKAGE", code.parent)
    mended = Marking.run
    room.hand_in("ana.ipynb", room.notebook(why="An answer."))
    for run, score in [(faulty, "3"), (mended, "7")]:
        code.write_text(run.__name__)
        monkeypatch.setattr(Marking, "run", run)
        assert room.grade()["ana"]["score"] == score
        shutil.rmtree(room.inbox)  # the folder's own copy of the work is enough
        room.hand_in("bo.ipynb", b"")


@pytest.fixture
def old(room):
    """The files of a class that release 0.1.0 graded, with marks typed in before and after."""
    for name, text in json.loads(room.source.with_name("format1.json").read_bytes()).items():
        (room.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (room.folder / name).write_bytes(text.encode())
    return room


def test_a_folder_from_the_first_release_opens_whole_and_earns_the_same(old):
    before, kept = old.rows(), "score auto_odds written_why adjustment comment Team feedback"
    opened = {s.row["student"]: s.row for s in Marks(old.out).students().values()}
    totals = {"bo": "9", "cy": "10", "di": "6", "lopezana": "9", "张三": "8.5"}
    for rows in (opened, old.grade(), old.grade()):
        assert {name: row["total"] for name, row in rows.items()} == totals
        for name, row in before.items():
            assert [rows[name].get(column, "") for column in kept.split()] == cells(row, kept)
        assert rows["lopezana"]["late"] == "yes" and rows["cy"]["overruled"] == "total (was 9)"
    assert "很好" in old.page("lopezana")


def test_a_folder_from_the_first_release_is_not_graded_from_a_guess(
    old, no_running, private, capsys
):
    shutil.copy("private/quiz.md", "assignments")
    before = old.rows()
    assert old.command("--no-sandbox") == 1 and "--source" in capsys.readouterr().err
    assert old.rows() == before
