"""A marks folder, as every command sees it. It needs neither a sandbox nor the sources."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock
from nbformat import NotebookNode

from companion.course.errors import CourseError
from companion.course.folders import write_atomically
from companion.course.grading import format1, graded
from companion.course.grading.edits import read_rows, take_in
from companion.course.grading.feedback import FeedbackPages
from companion.course.grading.gradebook import columns, drop_agreements, fill_rows
from companion.course.grading.outline import Outline
from companion.course.grading.records import Records, Student, read_records, write_records
from companion.course.grading.tables import Row, write_table
from companion.teaching.language import speaking

LOCK_VARIABLE = "COMPANION_LOCK"  # names another lock file, for a command whose parent holds ours


def folder_lock(folder: Path) -> FileLock:
    return FileLock(folder / os.environ.get(LOCK_VARIABLE, ".lock"))


def has_marks(folder: Path) -> bool:
    return (folder / "records.json").exists() or (folder / "gradebook.csv").exists()


class Marks:
    """Opens `folder`. Only the grader gives an outline, and so may start a new folder."""

    def __init__(self, folder: Path, outline: Outline | None = None) -> None:
        self.folder, self.gradebook = folder, folder / "gradebook.csv"
        self.csv_is_stale = False  # the last change is saved, but a spreadsheet held the CSV
        if not (outline or has_marks(folder)):
            raise CourseError(f"{folder} has no gradebook.csv. Name the --out folder of `grade`.")
        self._given = outline
        self.outline = self.records().outline

    def records(self) -> Records:
        """Everything as it stands, with what was typed in the CSV. Nothing is written."""
        if not has_marks(self.folder) and self._given:
            return Records(self._given)
        with folder_lock(self.folder):
            records, _headings = self._read(self._csv())
        fill_rows(records)
        return records

    def students(self) -> dict[str, Student]:
        return self.records().students

    def begin(self, options: Row) -> None:
        """Keep the options of a first grading, before there is any student to show."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with folder_lock(self.folder):
            records, _headings = self._read(self._csv())
            write_records(self.folder / "records.json", replace(records, options=options))

    @contextmanager
    def changing(self) -> Iterator[Records]:
        """Change the records in one step, which no other command can come between."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with folder_lock(self.folder):
            records, headings = self._read(before := self._csv())
            fill_rows(records)
            yield records
            fill_rows(records)
            self.outline = records.outline
            # The records go first: a CSV that lags behind them is harmless.
            write_records(self.folder / "records.json", records)
            for student in records.deleted.values():
                self.page(student).unlink(missing_ok=True)
            rows = [student.row for student in records.students.values()]
            own = [name for name in headings if not name.startswith(("auto_", "written_"))]
            names = [*columns(records.outline), *own, *(name for row in rows for name in row)]
            try:
                self.csv_is_stale = self._csv() != before  # it was saved just now
                if not self.csv_is_stale:
                    write_table(self.gradebook, rows, list(dict.fromkeys(names)))
            except PermissionError:
                self.csv_is_stale = True

    def decide(self, changes: dict[str, Row], versions: Row | None = None) -> dict[str, Student]:
        """Set cells, by student and column. `versions` says which work the marker was shown."""
        with self.changing() as records:
            for key, cells in changes.items():
                for column, text in cells.items():
                    records.students[key].decide(column, text, (versions or {}).get(key))
                drop_agreements(records.students[key], cells, records.outline)
        return records.students

    def refresh(self, keys: Iterable[str] | None = None) -> dict[str, Student]:
        """Bring the CSV and the feedback pages, of everybody or of these students, up to date."""
        students = self.decide({})
        with speaking(self.outline.language):
            pages = FeedbackPages(self.outline)
            for key in students.keys() & (students if keys is None else keys):
                student = students[key]
                write_atomically(
                    self.page(student), pages.render(self.notebook(student), student.own_row)
                )
        return students

    def page(self, student: Student) -> Path:
        return self.folder / os.fsdecode(student.page.encode())  # UTF-8 in any locale

    def notebook(self, student: Student) -> NotebookNode:
        """The graded notebook, which has no cells if nothing could be graded."""
        return graded.read_graded(self.folder / student.result.notebook)

    def _csv(self) -> bytes | None:
        return self.gradebook.read_bytes() if self.gradebook.exists() else None

    def _read(self, csv: bytes | None) -> tuple[Records, list[str]]:
        """The records, with the edits in this CSV taken in, and the CSV's headings."""
        rows = {} if csv is None else read_rows(csv, self.gradebook)
        if (path := self.folder / "records.json").exists():
            records = read_records(path)
        else:
            records = format1.records_of(self.folder, list(rows.values()), self._given)
        if self._given and not records.students:
            records.outline = self._given
        if self._given and self._given.name != records.outline.name:
            raise CourseError(f"{self.folder} is for {records.outline.name}. Choose another --out.")
        take_in(rows, records)
        return records, list(next(iter(rows.values()), {}))
