"""The gradebook's rows, worked out from the grader's results and the instructor's decisions."""

import math
import re
from collections import Counter

from companion.course.grading.outline import Outline
from companion.course.grading.records import Records, Student
from companion.course.grading.rubric import items_given, with_rubric_marks
from companion.course.grading.tables import Row, number

KEY_PREFIX = "v2-"  # the version of this format
FIRST = ("student", "score", "max_score", "status", "detail", "id", "late")
LAST = ("adjustment", "comment", "total", "max_total", "overruled", "set_aside", "files")
LAST_OF_ALL = ("feedback", "assignment", "key", "revision")
NAMED = {*FIRST, *LAST, *LAST_OF_ALL}
READ_ONLY = NAMED - {"score", "id", "late", "adjustment", "comment", "total"}


def columns(outline: Outline) -> list[str]:
    marks = [f"auto_{name}" for name in outline.autograded]
    marks += [f"written_{name}" for name in outline.written]
    return [*FIRST, *marks, *LAST, *LAST_OF_ALL]


def editable(row: Row) -> Row:
    return {name: text for name, text in row.items() if name not in READ_ONLY}


def written_marks(row: Row, outline: Outline) -> dict[str, float]:
    """The marks for written answers that are there and in range."""
    points = outline.written
    marks = {name: number(row.get(f"written_{name}", "")) for name in points}
    return {name: mark for name, mark in marks.items() if 0 <= mark <= points[name]}


def overruled(row: Row) -> list[str]:
    """The columns in which the instructor typed over the grader."""
    return re.findall(r"(\w+) \(", row.get("overruled", ""))


def fill_rows(records: Records) -> None:
    """Work out every student's row, and sort the students by name."""
    namesakes = Counter(student.identity.name for student in records.students.values())
    for student in records.students.values():
        student.row = row = _row(student, records.outline)
        if namesakes[row["student"]] > 1 and row["id"]:
            row["student"] += f" ({row['id']})"
        row["revision"] = str(student.note_revision(editable(row)))
    order = sorted(records.students.values(), key=lambda s: (s.row["student"], s.key))
    records.students = {student.key: student for student in order}


def drop_agreements(student: Student, typed_in: Row, outline: Outline) -> None:
    """A sum typed to match its parts is no decision: it must follow when they change again."""
    for column, text in _worked_out(student, outline).items():
        if column in typed_in and math.isclose(number(student.typed.get(column, "")), number(text)):
            student.decide(column, "")


def _worked_out(student: Student, outline: Outline) -> Row:
    """What the grader would put in each cell that it fills in, given the cells before that one."""
    typed, scores = with_rubric_marks(student.typed, outline), student.result.scores
    cells = {f"auto_{name}": _text((scores or {}).get(name)) for name in outline.autograded}
    parts = [typed.get(column, text) for column, text in cells.items()]
    adjustment, written = number(typed.get("adjustment", "0")), written_marks(typed, outline)
    is_marked = scores is not None or any(parts) or adjustment > 0 or (written and not parts)
    cells["score"] = _text(sum(number(part or "0") for part in parts) if is_marked else None)
    # Whoever handed in nothing has no written answer to wait for.
    awaited = [n for n in outline.written if student.files or f"written_{n}" in typed]
    score = typed.get("score", cells["score"]) or ("0" if written and not student.files else "")
    total = number(score) + adjustment + sum(written.get(name, math.nan) for name in awaited)
    return cells | {"total": _text(0 if total < 0 else total)}  # no penalty takes more than all


def _row(student: Student, outline: Outline) -> Row:
    identity, typed, worked_out = student.identity, student.typed, _worked_out(student, outline)
    student.overruled = {column: text for column, text in worked_out.items() if column in typed}
    row = dict.fromkeys(columns(outline), "") | worked_out
    row |= {"id": identity.id, "late": "yes" if identity.late else identity.time}
    row |= with_rubric_marks(typed, outline)
    row["total"] = _text(number(row["total"])) or row["total"]  # 39,5 goes on to other tables
    detail = (
        student.result.detail if student.files else "To remove this row, type delete in status."
    )
    return row | {
        "student": identity.name,
        "max_score": _text(outline.points),
        "status": student.result.status,
        "detail": " ".join([detail, *problems(student, row, outline)]).strip(),
        "max_total": _text(outline.points + sum(outline.written.values())),
        "overruled": "; ".join(f"{k} (was {v or 'empty'})" for k, v in student.overruled.items()),
        "set_aside": "; ".join(f"{column}: {text}" for column, text in student.set_aside),
        "files": " | ".join(student.files)[:500],
        "feedback": student.page,
        "assignment": outline.name,
        "key": KEY_PREFIX + student.key,
    }


def problems(student: Student, row: Row, outline: Outline) -> list[str]:
    """What the instructor should look at. Whatever they typed is kept as it is."""
    typed, written = student.typed, written_marks(row, outline)
    most = {f"auto_{name}": points for name, points in outline.autograded.items()}
    most |= {"score": outline.points, "total": outline.points + sum(outline.written.values())}
    found = [
        f"written_{name} is not a mark from 0 to {points:g}."
        for name, points in outline.written.items()
        if f"written_{name}" in typed and name not in written
    ]
    found += [
        f"rubric_{part.name} has a letter that is not in the rubric."
        for part in outline.parts
        if part.is_written and items_given(typed, outline, part) is None
    ]
    for column in [*most, "adjustment"]:
        if math.isnan(mark := number(typed.get(column, "0"))):
            found.append(f"{column} is not a number.")
        elif column in most and not 0 <= mark <= most[column]:
            found.append(f"{column} counts, but is outside 0 to {most[column]:g}.")
    if not found and number(row["total"]) > most["total"]:
        found.append(f"The adjustment takes the total above {most['total']:g}.")
    if written and not (row["score"] or row["total"]):
        found.append("Type a score to get a total.")
    if any(not row.get(_mark_column(column)) for column, _old in student.set_aside):
        found.append("The work changed after it was marked: see set_aside.")
    elif typed.keys() & {"comment", "adjustment"} and len({v for _, v in student.downloads}) > 1:
        found.append("Resubmitted: the comment and the adjustment carry over.")
    return found


def _mark_column(column: str) -> str:
    """Once a new answer has its mark, the old one's items and comment need no more attention."""
    return re.sub(r"^(rubric|comment)_", "written_", column)


def _text(mark: float | None) -> str:
    return "" if mark is None or math.isnan(mark) else f"{round(mark, 6):g}"
