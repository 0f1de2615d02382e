"""Which of a student's versions counts, however and whenever each one arrives."""

import shutil

import pytest

from tests.course.grading.conftest import cells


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
