"""Moodle's grading worksheet. Its headings are translated, so columns are known by their cells."""

import math
import re

from companion.course.errors import CourseError
from companion.course.grading.records import Student
from companion.course.grading.tables import number
from companion.course.lms.roster import Form, Roster, index, named_column, plain, same_id

IDENTIFIER = re.compile(r"(\D+?) ?(\d+)")  # "Participant 657717", or "参与者657717"


def is_moodle(roster: Roster, students: list[Student]) -> bool:
    if (at := _identifier_column(roster)) is None:
        return False
    if roster.headings[at] == "identifier" and "grade" in roster.headings:
        return True
    example = plain(roster.lines[0][at])  # s1234567 is a student number, on some other list
    if _grade_column(roster) is not None and (" " in example or not example.isascii()):
        return True
    numbers = {re.sub(r"\D", "", line[at]) for line in roster.lines}
    return any(s.identity.lms == "moodle" and s.identity.id in numbers for s in students)


def moodle_form(roster: Roster, students: list[Student], column: str | None) -> Form:
    at = _identifier_column(roster) or 0
    everything = list(range(len(roster.header)))
    grade = named_column(roster, column, everything) if column else _grade_column(roster)
    if grade is None:
        raise CourseError(
            f"{roster.path} has no column of grades beside a maximum. Set the assignment's grade "
            "type to Point and download it again, or give that column's heading with --column."
        )
    ids = {i: re.sub(r"\D", "", plain(line[at])) for i, line in enumerate(roster.lines)}
    # The name follows the identifier, unless marking is blind. Then the status stands there.
    beside = {i: "".join(line[at + 1 : at + 2]) for i, line in enumerate(roster.lines)}
    has_names = at + 1 < grade - 1 and len(set(beside.values())) > len(beside) / 2
    people = {i: f"{beside[i]} ({ids[i]})" if has_names else roster.lines[i][at] for i in ids}
    by_id = index(ids)
    others = [index({i: line[j] for i, line in enumerate(roster.lines)}) for j in range(grade)]

    def lines_of(student: Student) -> list[int]:
        key, name = same_id(student.row["id"]), student.identity.name
        if student.identity.lms == "moodle":  # a group's number could be a stranger's too
            return [
                i
                for i in by_id.get(key, [])
                if not has_names or _share_a_word(name, f"{roster.lines[i][at]} {beside[i]}")
            ]
        if student.identity.lms and student.files:
            return []
        return sorted({i for lines in (by_id, *others) for i in lines.get(key or plain(name), [])})

    claims = {student.key: lines_of(student) for student in students}
    out_of = roster.lines[0][grade + 1] if _is_maximum(roster, grade + 1) else ""
    unread = range(len(roster.header) - 1)  # the last column may be the teacher's comments
    return Form("moodle", people, claims, grade, out_of, ids, unread)


def feedback_name(student: Student, participant: str) -> str:
    """Moodle reads the number after the first underscore, so the name must hold none."""
    name = re.sub(r"[\W_]+", " ", student.identity.name).strip() or "student"
    return f"{name}_{participant}_assignsubmission_file_/feedback.html" if participant else ""


def _identifier_column(roster: Roster) -> int | None:
    """The first column that has one word on every line, and a different number after it."""
    for j in range(len(roster.header)):
        found = [IDENTIFIER.fullmatch(plain(line[j])) for line in roster.lines]
        words, numbers = ({each[part] for each in found if each} for part in (1, 2))
        if len(words) == 1 and len(numbers) == len(found):
            return j
    return None


def _grade_column(roster: Roster) -> int | None:
    """The grade is followed by the maximum, which is the last number that is the same for all."""
    if "grade" in roster.headings and "scale" not in roster.headings:
        return roster.headings.index("grade")
    for j in reversed(range(1, len(roster.header) - 2)):
        grades = [line[j] for line in roster.lines if line[j].strip()]
        if _is_maximum(roster, j + 1) and not any(math.isnan(number(text)) for text in grades):
            return j
    return None


def _is_maximum(roster: Roster, column: int) -> bool:
    values = {number("".join(line[column : column + 1])) for line in roster.lines}
    return len(values) == 1 and values.pop() > 0


def _share_a_word(name: str, text: str) -> bool:
    letters = "".join(filter(str.isalpha, plain(text)))
    words = re.findall(r"[^\W\d_]{2,}|[^\W\d_a-z]", plain(name))  # an initial proves nothing
    return not words or any(word in letters for word in words)
