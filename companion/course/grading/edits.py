"""Take in what the instructor typed in gradebook.csv.

Each row says which revision of it was written, and a cell is an edit if it differs from that
revision. So a copy that lay open in a spreadsheet, while marks changed, undoes nothing when saved.
"""

import math
import re
from dataclasses import replace
from pathlib import Path

from companion.course.errors import CourseError
from companion.course.grading.gradebook import KEY_PREFIX, NAMED, drop_agreements, editable
from companion.course.grading.identity import Identity
from companion.course.grading.records import Records, Student
from companion.course.grading.tables import Row, from_text, number, read_table

FORMAT_1_PREFIX = "v1-"
DELETE = "delete"  # as a status. A row that is merely missing may be missing from an old copy.


def read_rows(content: bytes, path: Path) -> dict[str, Row]:
    """The rows of a gradebook, by where they stand. Raises rather than let a typed mark be lost."""
    # Keys and marks are ASCII, so they survive a spreadsheet that saves in another encoding.
    lines = read_table(content.decode("utf-8-sig", errors="replace"), ["student", "key"])
    if not lines:
        raise CourseError(
            f"{path} does not start with a gradebook's header, which has the columns student and "
            'key. Restore that line and save the file as "CSV UTF-8".'
        )
    places = {f"{path}, line {line}": fields for line, fields in lines[1:]}
    return {where: _row(lines[0][1], fields, where) for where, fields in places.items()}


def take_in(rows: dict[str, Row], records: Records) -> None:
    """Turn the cells that were typed in into decisions."""
    seen: dict[str, str] = {}
    unwanted = []
    for where, row in rows.items():
        if row.get("assignment", "").strip() not in ("", records.outline.name):
            raise CourseError(f"{where} is for {row['assignment']}, not {records.outline.name}.")
        student, revision = _whose(row, rows, records, where)
        edits, is_unwanted = _edits(row, student, revision), _says_delete(row)
        if student.key in records.deleted:
            if is_unwanted or not edits:
                continue
            records.students[student.key] = records.deleted.pop(student.key)  # lose no new typing
        if seen.setdefault(student.key, where) != where:
            raise CourseError(
                f"{where}: {student.identity.name} already has a row ({seen[student.key]}). "
                "Keep one or, for another student, empty the key and type their own id."
            )
        if is_unwanted and f"{revision} status" not in student.taken_in:
            staying = [each for each in records.students.values() if each not in unwanted]
            _require_deletable(student, revision, row, staying, where)
            student.taken_in[f"{revision} status"] = DELETE  # so an old copy cannot do it again
            unwanted.append(student)
        for column, text in edits.items():
            if "\ufffd" in column + text:
                raise CourseError(f'{where} is not UTF-8. Save the file again as "CSV UTF-8".')
            student.decide(column, text, student.version(column, student.as_shown(revision)))
            student.taken_in[f"{revision} {column}"] = text
        if edits:
            drop_agreements(student, edits, records.outline)
    for student in unwanted:
        records.delete(student)


def _edits(row: Row, student: Student, revision: int) -> Row:
    """The cells that differ from that revision, and that have not been taken in before."""
    shown = student.as_shown(revision)
    return {
        column: text
        for column, text in editable(row).items()
        if not _is_same(shown.get(column, ""), text)
        and student.taken_in.get(f"{revision} {column}") != text
    }


def _says_delete(row: Row) -> bool:
    return row.get("status", "").strip().casefold() == DELETE


def _require_deletable(
    student: Student, revision: int, row: Row, staying: list[Student], where: str
) -> None:
    """Only a row with no work of its own can go, and only by a copy that shows all it holds."""
    shown = student.as_shown(revision)
    work = student.files, student.version("total")  # files of one name may hold different work
    holders = sum((each.files, each.version("total")) == work for each in staying)
    if student.files and (holders == 1 or student.identity.lms):
        reason = "handed in work that no other row has"
    elif any(
        not any(_is_same(text, cells.get(column, "")) for cells in (row, shown))
        for column, text in student.typed.items()
    ):
        reason = "has had something typed in since this copy was opened"
    else:
        return
    raise CourseError(
        f"{where}: {student.identity.name} {reason}, so the row was not deleted. "
        "Empty its status, and run this again."
    )


def _is_since(deleted: Student, rows: dict[str, Row]) -> bool:
    """Whether this copy of the gradebook was written after that student's row was deleted."""
    revisions = [
        (number(row.get("revision", "")), deleted.deleted_at.get(key, 0))
        for row in rows.values()
        if (key := row.get("key", "").strip().removeprefix(KEY_PREFIX))
    ]
    return not any(shown < since for shown, since in revisions)


def _whose(row: Row, rows: dict[str, Row], records: Records, where: str) -> tuple[Student, int]:
    """The student of a row, and the revision that it shows: 0 if the row was typed in."""
    key, known = row.get("key", "").strip(), records.students | records.deleted
    if key.startswith((KEY_PREFIX, FORMAT_1_PREFIX)) and key[3:] in known:
        student = known[key[3:]]
    elif key:
        raise CourseError(
            f"{where}: the key {key!r} is not in this folder's records.json, or is from another "
            "version. Restore it or, in a row of your own, leave the key empty."
        )
    else:
        student = _typed_in(row, rows, records, where)
        if row.get("feedback") != student.page:  # else only its key was rubbed out
            return student, 0
    revision = "1" if key.startswith(FORMAT_1_PREFIX) else row.get("revision", "").strip()
    return student, int(revision) if revision.isdecimal() else len(student.revisions)


def _typed_in(row: Row, rows: dict[str, Row], records: Records, where: str) -> Student:
    name, id_ = row.get("student", "").strip(), row.get("id", "").strip()
    if not (name or id_):
        raise CourseError(f"{where} has no student. Name one, or move that row to another file.")
    if "\ufffd" in name:
        raise CourseError(f'{where} is not UTF-8. Save the file again as "CSV UTF-8".')
    identity = Identity(name or id_)
    if id_:
        identity = replace(identity, lms="typed", id=id_)  # so that namesakes get their own keys
    if deleted := records.deleted.get(identity.key):
        if not _is_since(deleted, rows):
            return deleted
        # It has been typed in afresh, so even the same cells are new.
        deleted.taken_in = {k: v for k, v in deleted.taken_in.items() if not k.startswith("0 ")}
    for student in records.students.values():
        if id_ and id_ == student.typed.get("id", student.identity.id):
            return student
    return records.find(identity) or records.add(identity.key, identity)


def _is_same(written: str, read: str) -> bool:
    """Whether a cell is as it was written, but for what a spreadsheet does unasked."""
    if written.split() == read.split():
        return True
    rounding = 1e-2 if "E+" in read else 0  # a long id is saved as 2.02E+11
    if math.isclose(number(written), number(read), rel_tol=rounding):
        return True
    is_garbled = not written.isascii() and (
        read.count("?") > written.count("?") or "\ufffd" in read
    )
    return is_garbled and re.sub(r"[^ ->@-~]", "", written) == re.sub(r"[^ ->@-~]", "", read)


def _row(header: list[str], fields: list[str], where: str) -> Row:
    row: Row = {}
    for name, text in zip([*header, *[""] * len(fields)], fields, strict=False):
        ours = name.strip().lower().replace(" ", "_")
        name = ours if ours in NAMED or re.match("auto_|written_", ours) else name.strip()
        if name and name not in row:
            row[name] = from_text(text)
        elif text.strip():
            raise CourseError(f"{where}: {text!r} needs a column with a heading of its own.")
    return row
