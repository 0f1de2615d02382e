"""What happens in a real term. No mark that was earned or typed may be lost to it."""

import json
import shutil
from pathlib import Path

import pytest

from companion.course.assignments.source import read_source
from companion.course.errors import CourseError
from companion.course.grading import batch, marks, sandbox
from companion.course.grading.marking import Mark, Marking
from companion.course.grading.marks import Marks


def cells(row, names):
    return [row[name] for name in names.split()]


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


def test_a_new_written_answer_waits_to_be_marked(room, no_running):
    room.hand_in("ana.ipynb")
    room.grade()
    room.type_in("ana", written_why="3", adjustment="-1")
    room.hand_in("ana.ipynb", room.notebook(why="YOUR ANSWER HERE"))
    row = room.grade()["ana"]
    assert cells(row, "written_why total set_aside adjustment") == ["", "", "written_why: 3", "-1"]
    room.hand_in("ana.ipynb")
    assert cells(room.grade()["ana"], "written_why total set_aside") == ["3", "9", ""]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("ana_1001_9001_quiz.ipynb", "ana_LATE_1001_10500_quiz.ipynb"),
        ("Ana_7_assignsubmission_file/quiz.ipynb", "Ana_7_assignsubmission_file/quiz.ipynb"),
        (
            "4-7 - Ana - May 8, 2025 105 PM/quiz.ipynb",
            "4-7 - Ana - May 8, 2025 330 PM/quiz.ipynb",
        ),
    ],
)
def test_an_old_download_of_the_same_name_undoes_nothing(room, no_running, capsys, first, second):
    def score(day):
        room.inbox = room.folder / day / "submissions"
        assert room.command("--source", room.source.parent, "--no-sandbox") == 0
        [row] = room.rows().values()
        return row["score"]

    room.hand_in(f"../mon/submissions/{first}", room.notebook(odds="odds = abs"))
    room.hand_in(f"../fri/submissions/{second}")
    assert [score("mon"), score("fri")] == ["6", "7"] and "Kept" not in capsys.readouterr().out
    assert score("mon") == "7" and "Kept the later work" in capsys.readouterr().out


def test_the_lms_says_which_attempt_is_the_last(room, no_running):
    for number, code in [(9500, {}), (9001, {"odds": "odds = abs"})]:
        shutil.rmtree(room.inbox, ignore_errors=True)
        room.hand_in(f"ana_1001_{number}_quiz.ipynb", room.notebook(**code))
        assert room.grade()["ana"]["score"] == "7"
    (room.inbox / "ana_1001_9001_quiz.ipynb").rename(room.inbox / "ana_1001_9600_quiz.ipynb")
    assert room.grade()["ana"]["score"] == "6"


def test_a_file_sent_by_email_replaces_the_one_in_the_lms(room, no_running, capsys):
    def grade(path, *options):
        room.inbox = room.folder / path
        return room.command("--source", room.source.parent, "--no-sandbox", *options)

    room.hand_in("Bo Li_14_assignsubmission_file/quiz.ipynb", b"")
    room.hand_in("../bo.ipynb")
    assert grade("inbox") == grade("bo.ipynb") == 0  # the first try makes a second row
    room.type_in("bo", id="14")
    assert grade("bo.ipynb", "--student", "41") == 1 and "of 0 rows" in capsys.readouterr().err
    assert grade("inbox", "--student", "14") == 1 and "one notebook" in capsys.readouterr().err
    assert grade("bo.ipynb", "--student", "14") == 0
    room.type_in("bo", status="delete")
    shutil.copytree(room.folder / "inbox", room.folder / "later")
    assert grade("later") == 0
    assert {name: cells(row, "id score") for name, row in room.rows().items()} == {
        "Bo Li": ["14", "7"]
    }
    room.hand_in("../hw1.ipynb", room.notebook(odds="odds = abs"))
    for name, score in [("hw1.ipynb", "6"), ("bo.ipynb", "7")]:
        assert grade(name, "--student", "Bo Li") == 0 and room.rows()["Bo Li"]["score"] == score
    assert "Bo Li: 7/7 graded\n" in capsys.readouterr().out.rpartition("[1/1]")[2]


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


@pytest.fixture
def copies(room, no_running):
    """A row added by mistake and then deleted, and the gradebook as it was saved at each step."""
    room.hand_in("ana.ipynb")
    copies = [room.grade()]
    room.type_in("Ed", id="48929", score="5", comment="On paper")
    copies += [room.rows(), room.grade()]
    assert "type delete in status" in copies[-1]["Ed"]["detail"] and "delete" not in room.page("Ed")
    room.type_in("Ed", status=" Delete")
    return [*copies, room.rows(), room.grade()]


def test_a_row_added_by_mistake_can_be_deleted_and_no_old_copy_brings_it_back(room, copies):
    for old in copies:
        room.save(old)
        assert list(room.grade()) == ["ana"]
    assert [page.name for page in (room.out / "feedback").iterdir()] == ["ana.html"]


def test_a_deleted_row_can_be_added_again_and_no_old_copy_deletes_it(room, copies):
    room.type_in("Ed", id="48929", score="5", comment="On paper")
    for old in [room.grade(), *copies]:
        room.save(old)
        assert cells(room.grade()["Ed"], "total comment") == ["5", "On paper"]
    room.type_in("Ed", status="delete")
    assert list(room.grade()) == ["ana"]


def test_typing_in_an_old_copy_of_a_deleted_row_is_not_lost(room, copies):
    copies[2]["Ed"]["adjustment"] = "1"
    room.save(copies[2])
    assert cells(room.grade()["Ed"], "total comment") == ["6", "On paper"]
    room.type_in("Ed", status="delete")
    assert list(room.grade()) == ["ana"]


def test_a_deleted_rows_marks_never_reach_the_owner_of_its_id(room, copies):
    room.hand_in("lee_48929_9120345_quiz.ipynb")
    for old in [room.grade(), *copies]:
        room.save(old)
        rows = room.grade()
        assert "Ed" not in rows and cells(rows["lee"], "score comment set_aside") == ["7", "", ""]


def test_work_that_arrives_for_a_deleted_row_starts_afresh(room, no_running):
    room.hand_in("ana.ipynb")
    room.grade()
    room.type_in("bo", score="1", adjustment="-1")
    copies = [room.rows(), room.grade()]
    room.type_in("bo", status="delete")
    room.hand_in("bo.ipynb")
    for old in [room.rows(), *copies]:
        room.save(old)
        assert cells(room.grade()["bo"], "score adjustment set_aside") == ["7", "", ""]


@pytest.mark.parametrize(("name", "reason"), [("ana", "handed in work"), ("Ed", "typed in since")])
def test_delete_takes_no_work_and_no_mark_that_its_copy_lacks(room, no_running, name, reason):
    room.hand_in("ana.ipynb")
    room.grade()
    room.type_in("Ed", id="48929")
    old = room.grade()
    room.type_in("Ed", score="5")
    room.grade()
    room.save(old | {name: old[name] | {"status": "delete"}})
    with pytest.raises(CourseError, match=reason):
        room.grade()
    room.type_in(name, status="")
    assert [row["score"] for row in room.grade().values()] == ["5", "7"]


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
