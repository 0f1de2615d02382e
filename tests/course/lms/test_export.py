"""Marks go back to the LMS in its own file. The quiz is out of 10: 7 autograded and 3 written."""

import csv
import io
import re
import zipfile
from dataclasses import replace

import nbformat
import pytest

from companion.course.cli import main
from companion.course.grading.marks import Marks

pytestmark = pytest.mark.usefixtures("no_running")
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Essay (70),Quiz (71),Later (72),Current Score
    Points Possible,,,,,5.00,10.00,8.00,(read only)
"Lopez, Ana",48213,007,ana,A,4.00,,,80
"Li, Bo",48214,008,bo,A,3.00,6.00,,60
"Ng, Cy",48215,009,cy,A,2.00,5.00,,40
=1+1,48216,010,di,A,1.00,3.00,,20
"Oz, Ed",48217,011,ed,A,1.00,EX,,20
"""
MOODLE = {
    "en": "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,"
    "Last modified (submission),Last modified (grade),Feedback comments",
    "zh": "识别码,全名,电子邮件地址,状态,成绩,最高成绩,成绩可以被修改,"
    "最后修改（作业）,最后修改（教师）,评语",
    "de": "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Änderbar,"
    "Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung),Feedback als Kommentar",
}


def graded(room, marks):
    """Hand in solved notebooks under these names, and give each this written mark."""
    for name in marks:
        room.hand_in(name)
    room.grade()
    book = Marks(room.out)
    book.decide({key: {"written_why": marks[s.files[0]]} for key, s in book.students().items()})


def export(room, roster, *options):
    path = room.folder / "roster.csv"
    path.write_bytes(roster.encode() if isinstance(roster, str) else roster)
    arguments = ["export", room.out, "--roster", path, "--out", room.folder / "back", *options]
    return main(["assignments", *map(str, arguments)])


def table(room, separator=","):
    text = (room.folder / "back" / "quiz-grades.csv").read_bytes().decode("utf-8-sig")
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))


def packed(room):
    with zipfile.ZipFile(room.folder / "back" / "quiz-feedback.zip") as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def listed(report, title):
    return re.search(rf"{title}.*\n((?:  .*\n)+)", report)[1].strip()


@pytest.fixture
def canvas(room):
    marks = {
        "lopezana_48213_9120345_quiz.ipynb": "2.5",
        "libo_LATE_48214_9120346_quiz.ipynb": "",
        "11_48216_9120347_quiz.ipynb": "1",
        "ozed_48217_9120348_quiz.ipynb": "3",
        "gone_48299_9120349_quiz.ipynb": "0",
    }
    graded(room, marks)
    return room


def test_canvas_gets_totals_and_nothing_that_erases_a_grade(canvas, capsys):
    assert export(canvas, CANVAS) == 0
    assert table(canvas) == [
        [name for name in CANVAS.splitlines()[0].split(",") if name != "Later (72)"],
        ["    Points Possible", "", "", "", "", "5.00", "10.00", "(read only)"],
        ["Lopez, Ana", "48213", "007", "ana", "A", "4.00", "9.5", "80"],
        ["'=1+1", "48216", "010", "di", "A", "1.00", "8", "20"],
    ]
    report = capsys.readouterr().out
    assert listed(report, "Handed in nothing") == "Ng, Cy (48215)"
    assert listed(report, "Matched nobody") == "gone (48299)"
    assert listed(report, "Have no total yet") == "libo (48214)"
    assert listed(report, "Excused") == "Oz, Ed (48217)"
    assert listed(report, "Had another grade") == "=1+1 (48216): 3.00 becomes 8"


def test_canvas_finds_each_piece_of_feedback_by_its_first_two_numbers(canvas):
    canvas.type_in("lopezana", comment_why="Nearly.", rubric_why="")
    export(canvas, CANVAS)
    files = {tuple(filter(str.isdigit, name.split("_"))): t for name, t in packed(canvas).items()}
    assert len(files) == 5 and ("48216", "9120347") in files
    notebook = nbformat.reads(files["48213", "9120345"], 4)
    nbformat.validate(notebook)
    text = "".join(cell.source for cell in notebook.cells)
    assert "lopezana" in text and "9.5 out of 10" in text and "> Nearly." in text


def test_a_european_gradebook_out_of_100_comes_back_in_its_own_style(canvas):
    roster = "Student;ID;Section;Week 3 (71)\nPoints Possible;;;25,00\nLopez, Ana;48213;A;\n"
    assert export(canvas, roster.encode("utf-8-sig")) == 0
    assert table(canvas, ";")[2] == ["Lopez, Ana", "48213", "A", "23,75"]


def test_a_doubtful_column_is_asked_for(canvas, capsys):
    roster = CANVAS.replace("Quiz", "Lab").replace("8.00", "10.00")
    assert export(canvas, roster) == 1
    assert '--column "Lab (71)"' in capsys.readouterr().err
    assert export(canvas, roster, "--column", "lab") == 0
    assert table(canvas)[2][6] == "9.5"


@pytest.mark.parametrize(
    ("language", "word", "most", "grade"),
    [
        ("en", "Participant ", "10.00", "9.5"),
        ("zh", "参与者", "10.00", "9.5"),
        ("de", "Teilnehmer/in", "10,00", "9,5"),
    ],
)
def test_moodles_worksheet_in_any_language(room, language, word, most, grade):
    folders = [
        f"{who}_assignsubmission_file/quiz.ipynb" for who in ("张伟_71", "张伟_72", "Bo Li_73")
    ]
    graded(room, dict(zip(folders, ["2.5", "", "1"], strict=True)))
    people = [(71, "张伟", ""), (72, "张伟", "4"), (73, "Bo Li", ""), (74, "Cy Ng", "6")]
    lines = [MOODLE[language].split(",")]
    lines += [
        [f"{word}{n}", who, "", "ok", old, most, "y", "-", "-", "- Hi"] for n, who, old in people
    ]
    csv.writer(text := io.StringIO()).writerows(lines)
    assert export(room, text.getvalue().encode("utf-8-sig")) == 0
    lines[1][4], lines[3][4] = grade, "8"
    assert table(room) == lines
    pages = packed(room)
    assert len(pages) == 3 and "9.5 out of" in pages["张伟_71_assignsubmission_file_/feedback.html"]
    assert "Not marked yet" in pages["张伟_72_assignsubmission_file_/feedback.html"]


def test_the_worksheet_of_another_assignment_is_refused(room, capsys):
    graded(room, {"Ana Lopez_71_assignsubmission_file/quiz.ipynb": "2"})
    assert export(room, MOODLE["en"] + "\nParticipant 71,Bo Li,,ok,,10.00,y,-,-,\n") == 1
    assert "the right worksheet" in capsys.readouterr().err
    assert not (room.folder / "back").exists()


@pytest.mark.parametrize(
    "roster",
    [
        "No.,姓名,学号\n1,张三,020231234\n2,=1+1,20231235\n3,王五,20231236\n",
        "\ufeffClass 2;;\r\n\r\nNo.;姓名;学号\r\n1;张三;20231234.0\r\n;;\r\n"
        "2;=1+1; ２０２３１２３５\r\n3;王五;20231236\r\n;;\r\n",
        "No.\t姓名\t学号\n1\t张三\t'20231234\n2\t=1+1\t20,231,235\n3\t王五\t20231236",
    ],
)
def test_any_other_list_is_matched_by_id(room, roster):
    graded(room, {"20231234-张三.ipynb": "3", "hw_20231235_li.ipynb": "0"})
    assert export(room, roster) == 0
    assert [[line[1], line[3], line[6]] for line in table(room)] == [
        ["姓名", "total", "status"],
        ["张三", "10", "graded"],
        ["'=1+1", "7", "graded"],
        ["王五", "", "no submission"],
    ]
    assert packed(room).keys() == {"20231234-张三.html", "hw_20231235_li.html"}


def test_an_id_that_stands_twice_gets_no_grade(room, capsys):
    graded(room, {"ana.ipynb": "3", "bo.ipynb": "1"})
    assert export(room, "login,name\nana,Ana Lopez\nana,Ana Li\nbo,Bo Li\n") == 0
    assert [line[2] for line in table(room)] == ["total", "", "", "8"]
    assert listed(capsys.readouterr().out, "Matched more than once") == "ana"


def test_a_total_from_the_wrong_notebook_is_pointed_out(room, capsys):
    room.assignment = replace(room.assignment, variant="private")
    graded(room, {"ana.ipynb": "3", "bo.ipynb": "3"})
    room.type_in("bo", total="9,5")
    assert export(room, "login,name\nana,Ana Lopez\nbo,Bo Li\n") == 0
    assert [line[2] for line in table(room)] == ["total", "10", "9.5"]
    assert listed(capsys.readouterr().out, "not graded as usual") == "ana: another copy"


def test_a_slip_in_typing_is_pointed_out(canvas, capsys):
    canvas.type_in("lopezana", auto_loss="40")
    canvas.type_in("libo", written_why="1", adjustment="-10%")
    canvas.type_in("ozed", adjustment="4")
    assert export(canvas, CANVAS) == 0
    assert listed(capsys.readouterr().out, "Check these").split("\n  ") == [
        "libo (48214): adjustment is not a number.",
        "lopezana (48213): auto_loss counts, but is outside 0 to 4.",
        "ozed (48217): The adjustment takes the total above 10.",
    ]


def test_a_name_without_a_word_is_matched_by_its_number(room):
    graded(room, {"A B_71_assignsubmission_file/quiz.ipynb": "2"})
    assert export(room, MOODLE["en"] + "\nParticipant 71,A B,,ok,,10.00,y,-,-,\n") == 0
    assert table(room)[1][4] == "9"


def test_exporting_again_replaces_only_what_was_not_edited(canvas, capsys):
    export(canvas, CANVAS)
    canvas.type_in("libo", written_why="2")
    assert export(canvas, CANVAS) == 0 and table(canvas)[3][6] == "9"
    (path := canvas.folder / "back" / "quiz-grades.csv").write_text("mine")
    assert export(canvas, CANVAS) == 1 and path.read_text() == "mine"


@pytest.mark.parametrize(
    ("roster", "cause"),
    [
        ("学号\n张三\n".encode("gbk"), "not a UTF-8"),
        (b"", "a line of headings"),
        (b"id,name\n1,a,b\n", "line 2"),
        (b"id,name\n2.02E+11,a\n", "rounded its ids"),
        (b"id,name\n1,a\n", "Nobody in the gradebook"),
    ],
)
def test_a_bad_list_is_refused_with_its_cause(room, capsys, roster, cause):
    graded(room, {"ana.ipynb": "3"})
    assert export(room, roster) == 1
    assert cause in capsys.readouterr().err
