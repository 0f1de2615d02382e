"""records.json: who each student is, what the grader found, and what the instructor decided.

The grader replaces a student's `result`, and never touches their `decisions`. A decision is kept
under the version of the work that it is about, and counts while that version is the current one.
So a resubmission sets old marks aside without moving them, and a regrade cannot lose any.
"""

import json
import math
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from companion.course.errors import CourseError
from companion.course.folders import write_atomically
from companion.course.grading.identity import Identity
from companion.course.grading.outline import Outline
from companion.course.grading.tables import Row, number

FORMAT = 2


@dataclass(frozen=True)
class Result:
    status: str = "no submission"
    detail: str = ""
    scores: dict[str, float] | None = None  # by question, if the notebook was run
    versions: Row = field(default_factory=dict)  # digests of the work, its code, and each answer
    notebook: str = ""  # the graded one, within the marks folder
    inputs: str = ""  # a digest of everything that the scores depend on

    @property
    def score(self) -> float:
        return sum((self.scores or {}).values())


@dataclass
class Student:
    key: str
    identity: Identity
    files: list[str] = field(default_factory=list)
    page: str = ""
    downloads: list[list[str]] = field(default_factory=list)  # [its path, the work's version]
    result: Result = field(default_factory=Result)
    decisions: dict[str, Row] = field(default_factory=dict)  # column: version: text
    revisions: list[Row] = field(default_factory=list)  # what changed each time the row did
    taken_in: Row = field(default_factory=dict)  # "revision column": what was typed there
    deleted_at: dict[str, int] = field(default_factory=dict)  # the other rows' revisions just after
    # These two are worked out from the rest.
    row: Row = field(default_factory=dict, init=False)
    overruled: Row = field(default_factory=dict, init=False)

    @property
    def total(self) -> float | None:
        return None if math.isnan(total := number(self.row["total"])) else total

    @property
    def own_row(self) -> Row:
        """The row for their feedback, without the notes for staff."""
        return self.row | {"detail": self.result.detail}

    @property
    def typed(self) -> Row:
        """The decisions that count."""
        typed = {name: texts.get(self.version(name)) for name, texts in self.decisions.items()}
        return {name: text for name, text in typed.items() if text}

    @property
    def set_aside(self) -> list[tuple[str, str]]:
        """The decisions about other versions of the work."""
        return [
            (column, text)
            for column, texts in self.decisions.items()
            for version, text in texts.items()
            if version != self.version(column)
        ]

    def version(self, column: str, versions: Row | None = None) -> str:
        """What a decision in this column is about. An adjustment, for one, outlasts any work."""
        versions = self.result.versions if versions is None else versions
        kind, _, question = column.partition("_")
        if kind in ("written", "comment", "rubric") and question:
            return versions.get(f"answer {question}") or versions.get("the work", "")
        if kind == "auto" or column == "score":
            return versions.get("the code", "")
        return versions.get("the work", "") if column == "total" else ""

    def has_later_work(self, identity: Identity, download: str, version: str) -> bool:
        """Whether taking this work would undo a resubmission."""
        if identity.order and self.identity.order and identity.order != self.identity.order:
            return identity.order < self.identity.order
        if version not in (seen for _path, seen in self.downloads):
            return False
        last_path, last_version = self.downloads[-1]
        return version != last_version and download != last_path  # else it was changed back there

    def decide(self, column: str, text: str, version: str | None = None) -> None:
        texts = self.decisions.setdefault(column, {})
        version = self.version(column) if version is None else version
        if text.strip():
            texts[version] = text
        else:
            texts.pop(version, None)

    def as_shown(self, revision: int) -> Row:
        """The cells that can be typed in, and the work's versions, as they were at a revision."""
        return {name: text for change in self.revisions[:revision] for name, text in change.items()}

    def note_revision(self, cells: Row) -> int:
        """Record that the row now holds these cells, and return the number of that revision."""
        before, now = self.as_shown(len(self.revisions)), cells | self.result.versions
        change = {k: now.get(k, "") for k in before | now if now.get(k, "") != before.get(k, "")}
        if change or not self.revisions:
            self.revisions.append(change)
        return len(self.revisions)


@dataclass
class Records:
    outline: Outline
    options: Row = field(default_factory=dict)  # of the last grading, such as its source
    students: dict[str, Student] = field(default_factory=dict)
    deleted: dict[str, Student] = field(
        default_factory=dict
    )  # an old CSV may still have their rows

    def find(self, identity: Identity) -> Student | None:
        """The student of this identity, who may so far be only a row that was typed in."""
        typed_in = None
        for student in self.students.values():
            if student.identity.account == identity.account:
                return student
            if not student.files and identity.id and student.typed.get("id") == identity.id:
                typed_in = student
        return self.students.get(identity.key, typed_in)

    def named(self, text: str) -> Student:
        """The one student whose row has this id or name."""
        text = text.strip()
        found = [s for s in self.students.values() if text in (s.row["id"], s.row["student"])]
        found = [s for s in found if "id" not in s.typed] or found  # not a second row of theirs
        if len(found) != 1:
            raise CourseError(
                f"{text!r} is the id or student of {len(found)} rows of the gradebook. "
                "Copy one that only this student's row has."
            )
        return found[0]

    def add(self, key: str, identity: Identity) -> Student:
        """A new student, whose page has a name that any system accepts and nobody else shares."""
        if student := self.deleted.pop(key, None):  # its revisions still tell old copies from edits
            self.students[key] = replace(student, identity=identity, decisions={}, deleted_at={})
            return self.students[key]
        name = re.sub(r"[^\w ()-]", "_", identity.name)[:50].strip(" -")
        reserved = re.fullmatch(r"(?i)|con|prn|aux|nul|(com|lpt)\d|.*-[0-9a-f]{12}", name)
        taken = {student.page.casefold() for student in (self.students | self.deleted).values()}
        if name != identity.name or reserved or f"feedback/{name}.html".casefold() in taken:
            name = f"{name}-{key}"
        self.students[key] = Student(key, identity, page=f"feedback/{name}.html")
        return self.students[key]

    def delete(self, student: Student) -> None:
        """Put a row away. Every row gets a new revision, to tell later copies from older ones."""
        for each in self.students.values():
            each.revisions.append({})
        self.deleted[student.key] = self.students.pop(student.key)
        student.deleted_at = {key: len(other.revisions) for key, other in self.students.items()}


def read_records(path: Path) -> Records:
    try:
        saved = json.loads(path.read_bytes())
        if saved["format"] != FORMAT:
            raise CourseError(f"{path} was written by another version of companion.")
        students, deleted = _students(saved["students"]), _students(saved.get("deleted", {}))
        return Records(Outline.from_dict(saved["outline"]), saved["options"], students, deleted)
    except (ValueError, LookupError, TypeError) as error:
        raise CourseError(f"{path} is damaged ({error}). Restore it from a copy.") from error


def _students(saved: dict[str, Any]) -> dict[str, Student]:
    students = {}
    for key, student in saved.items():
        identity, result = Identity(**student["identity"]), Result(**student["result"])
        students[key] = Student(**student | {"identity": identity, "result": result})
    return students


def write_records(path: Path, records: Records) -> None:
    def stored(value: object) -> object:
        return {name: v for name, v in vars(value).items() if name not in ("row", "overruled")}

    write_atomically(path, json.dumps({"format": FORMAT, **vars(records)}, default=stored))
