"""A term of two quizzes, each out of 10."""

import csv
import io

import pytest

from companion.course.cli import main
from tests.course.grading.conftest import Classroom
from tests.course.lms.test_export import graded

pytestmark = pytest.mark.usefixtures("no_running")


def term(tmp_path, *weeks):
    rooms = [Classroom(tmp_path / f"week{i}") for i in range(len(weeks))]
    for room, marks in zip(rooms, weeks, strict=True):
        graded(room, marks)
    return rooms


def totals(rooms, capsys, *options):
    capsys.readouterr()
    assert main(["assignments", "totals", *(str(room.out) for room in rooms), *options]) == 0
    return list(csv.DictReader(io.StringIO(capsys.readouterr().out)))


def test_weights_namesakes_and_gaps(tmp_path, capsys):
    first = {"wei_101_9001_a.ipynb": "3", "wei_102_9002_a.ipynb": "1", "bo_103_9003_a.ipynb": "0"}
    second = {"wei_101_9004_a.ipynb": "2", "renamed_LATE_102_9005_a.ipynb": "0"}
    rooms = term(tmp_path, first, second | {"cy_104_9006_a.ipynb": ""})
    rows = {row["id"]: row for row in totals(rooms, capsys, "--weights", "25%,75%")}
    assert {k: row["total"] for k, row in rows.items()} == {
        "101": "92.5",
        "102": "72.5",
        "103": "17.5",
        "104": "",
    }
    assert "counts as 0" in rows["103"]["note"] and "No total yet" in rows["104"]["note"]
    assert rows["102"]["late"] and not rows["101"]["late"]
    assert [row["total"] for row in totals(rooms, capsys)] == ["7", "", "15", "19"]


def test_a_time_of_handing_in_is_not_lateness(tmp_path, capsys):
    names = [f"Lab 1_{who}_attempt_2026-10-03-14-22-05_lab1.ipynb" for who in ("ana", "bo", "cy")]
    [room] = term(tmp_path, dict.fromkeys(names, "3"))
    room.type_in("bo", late="yes")
    room.type_in("cy", late="No")
    assert [row["late"] for row in totals([room], capsys)] == ["", "quiz", ""]


def test_moodles_numbers_change_so_namesakes_need_a_lasting_id(tmp_path, capsys):
    def week(**marks):
        return {f"{who}_assignsubmission_file/q.ipynb": mark for who, mark in marks.items()}

    rooms = term(tmp_path, week(Ana_1="3", Wei_2="1", Wei_3="2"), week(Wei_1="0", Ana_2="2"))
    rows = totals(rooms, capsys)
    assert [row["total"] for row in rows] == ["19", "", "", ""]
    assert "column person" in rows[1]["note"]
    rooms[0].type_in("Wei (2)", person="s2")
    rooms[0].type_in("Wei (3)", person="s3")
    rooms[1].type_in("Wei", person="s3")
    assert [row["total"] for row in totals(rooms, capsys)] == ["19", "8", "16"]


def test_a_moodle_student_whose_name_changed_gets_no_false_zero(tmp_path, capsys):
    weeks = [["Ana Lopez_1", "Bo Lopez_2", "Cy Wu_3"], ["Ana Park_4", "Bo Lopez_5"]]
    files = ({f"{who}_assignsubmission_file/q.ipynb": "3" for who in week} for week in weeks)
    rooms = term(tmp_path, *files)
    rows = totals(rooms, capsys)
    assert [row["total"] for row in rows] == ["", "", "20", "10"]
    assert "column person" in rows[0]["note"]
    rooms[0].type_in("Ana Lopez", person="s1")
    for person, expected in [("s1", ["20", "20", "10"]), ("s2", ["10", "10", "20", "10"])]:
        rooms[1].type_in("Ana Park", person=person)
        assert [row["total"] for row in totals(rooms, capsys)] == expected


def test_rows_typed_in_under_moodles_numbers_are_one_person(tmp_path, capsys):
    rooms = term(tmp_path, *({f"Ana_{n}_assignsubmission_file/q.ipynb": "3"} for n in (1, 3)))
    rooms[0].type_in("Pat", id="2", score="5")
    rooms[1].type_in("Pat", id="4", score="60")
    rows = totals(rooms, capsys)
    assert [row["total"] for row in rows] == ["20", "65"]
    assert "score counts, but is outside 0 to 7" in rows[1]["note"]


def test_folders_from_two_systems_are_not_split_into_zeros(tmp_path, capsys):
    moodle = {"Ana Lopez_7_assignsubmission_file/q.ipynb": "2"}
    rooms = term(tmp_path, {"lopezana_101_9001_a.ipynb": "3"}, moodle)
    assert main(["assignments", "totals", *(str(room.out) for room in rooms)]) == 1
    assert "column person" in capsys.readouterr().err
    rooms[1].type_in("Ana Lopez", person="101")
    assert [row["total"] for row in totals(rooms, capsys)] == ["19"]


def test_the_table_is_text_and_replaces_no_file_of_yours(tmp_path, capsys):
    [room] = term(tmp_path, {"=1+1.ipynb": "3"})
    command = ["assignments", "totals", str(room.out), "--out"]
    assert main([*command, str(tmp_path / "term.csv")]) == 0
    assert "\n'=1+1," in (tmp_path / "term.csv").read_text(encoding="utf-8")
    assert main([*command, str(room.out / "gradebook.csv")]) == 1
    assert room.rows()["'=1+1"]["total"] == "10"
    assert main([*command[:3], "--weights", "1,2"]) == 1
    assert "1 folders, but 2 weights" in capsys.readouterr().err
