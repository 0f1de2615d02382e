"""Fill in the LMS's own file, pack the feedback, and say who needs a second look."""

import json
import re
import zipfile
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from companion.course.errors import CourseError
from companion.course.folders import add_generated, write_atomically
from companion.course.grading.feedback import FeedbackPages
from companion.course.grading.gradebook import problems
from companion.course.grading.marks import Marks
from companion.course.grading.records import Student
from companion.course.grading.tables import as_text, number
from companion.course.lms import canvas, moodle
from companion.course.lms.class_list import class_list_form
from companion.course.lms.roster import Form, Line, Roster, csv_bytes, plain, read_roster
from companion.teaching.language import speaking

ADDED = ("total", "max_total", "late", "status")  # to a list that is not an LMS's
NOTHING = "Handed in nothing, so no grade is given"
NOBODY = "Matched nobody on the list"
TWICE = (
    "Matched more than once, so no grade is given. If a student has a second row, grade its "
    "notebook again with --student, and type delete in its status"
)
WAITING = "Have no total yet, so no grade is given"
DOUBTFUL = "Have a total, but were not graded as usual. See detail in the gradebook"
TO_CHECK = "Check these in the gradebook before you upload"
EXCUSED = "Excused in Canvas, and left so"
REPLACED = "Had another grade, which this replaces"
REFUSED = "Outside the range that Moodle accepts, so it will skip them"
LEFT_OUT = "Columns left out, since their empty cells could erase newer grades"
BY_HAND = "Not in the zip, since the LMS has no upload to attach it to. Send their page by hand"


@dataclass
class Export:
    """One assignment's marks, matched with one roster."""

    marks: Marks
    students: list[Student]
    roster: Roster
    form: Form
    owners: dict[int, Student] = field(default_factory=dict)  # by line of the roster
    lists: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    given: int = 0

    def match(self) -> None:
        """A line and a student go together only if neither could go with anyone else."""
        claims = self.form.claims
        claimed = Counter(i for lines in claims.values() for i in lines)
        for student in self.students:
            lines = claims[student.key]
            if len(lines) == 1 and claimed[lines[0]] == 1:
                self.owners[lines[0]] = student
            else:
                self.lists[TWICE if lines else NOBODY].append(_named(student))
        self.lists[NOTHING] = [name for i, name in self.form.people.items() if not claimed[i]]
        for student in self.owners.values():
            status = student.result.status
            name = _named(student) + f": {status}" * (status != "graded")
            if student.total is None:
                self.lists[WAITING].append(name)
            elif status != "graded" and student.result.scores and not student.overruled:
                self.lists[DOUBTFUL].append(name)
            if found := problems(student, student.row, self.marks.outline):
                self.lists[TO_CHECK].append(f"{_named(student)}: {' '.join(found)}")
        if not claimed:
            raise CourseError(_why_nobody(self.students, self.roster, self.form))

    def lms_file(self) -> bytes:
        form, header, lines = self.form, self.roster.header, {}
        for i, line in enumerate(self.roster.lines):
            cells = [as_text(c) if j in form.unread and c != "-" else c for j, c in enumerate(line)]
            if grade := self._grade(i, line):
                cells[form.column] = grade
                self.given += 1
            # Moodle skips an empty grade, where Canvas would erase one.
            if grade or form.lms == "moodle" or i not in form.people:
                lines[i] = cells
        # So would an empty cell of another assignment, if that was graded after the download.
        graded = [cells for i, cells in lines.items() if i in form.people]
        unsafe = {j for j in form.other_grades if not all(cells[j].strip() for cells in graded)}
        self.lists[LEFT_OUT] = [header[j] for j in sorted(unsafe)]
        table = [
            [c for j, c in enumerate(line) if j not in unsafe] for line in (header, *lines.values())
        ]
        return csv_bytes(table, self.roster.separator, self.roster.encoding)

    def _grade(self, i: int, line: Line) -> str:
        if (student := self.owners.get(i)) is None or student.total is None:
            return ""
        before, name = line[self.form.column].strip(), self.form.people[i]
        if plain(before) == "ex":
            self.lists[EXCUSED].append(name)
            return ""
        grade = round(student.total * self.scale, 2)
        if before and number(before) != grade:
            self.lists[REPLACED].append(f"{name}: {before} becomes {grade:g}")
        if self.form.lms == "moodle" and (grade < 0 or grade > number(self.form.out_of)):
            self.lists[REFUSED].append(f"{name}: {grade:g}")
        return f"{grade:g}".replace(".", "," if "," in self.form.out_of else ".")

    @property
    def scale(self) -> float:
        """The LMS may have the assignment out of 100, say."""
        out_of = number(self.form.out_of)
        return out_of / number(self.students[0].row["max_total"]) if out_of > 0 else 1

    def plain_sheet(self) -> bytes:
        name, taken = self.marks.outline.name, self.roster.headings
        added = [f"{name}_{column}" if column in taken else column for column in ADDED]
        header, lines = [*map(as_text, self.roster.header), *added], []
        claimed = {i for found in self.form.claims.values() for i in found}
        for i, line in enumerate(self.roster.lines):
            status = "matched twice" if i in claimed else "no submission"
            row = self.owners[i].row if i in self.owners else {"status": status}
            lines.append([*map(as_text, [*line, *(row.get(column, "") for column in ADDED)])])
            self.given += bool(row.get("total"))
        return csv_bytes([header, *lines], ",", "utf-8-sig")

    def pack_feedback(self, path: Path) -> None:
        pages = FeedbackPages(self.marks.outline)
        matched = {student.key: self.form.ids.get(i, "") for i, student in self.owners.items()}
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for student in self.students:
                if self.form.lms == "canvas":
                    name = canvas.feedback_name(student)
                elif self.form.lms == "moodle":
                    name = moodle.feedback_name(student, matched.get(student.key, ""))
                else:
                    name = student.page.removeprefix("feedback/")
                if name.endswith(".ipynb"):  # Canvas names it after the notebook that it answers
                    notebook = pages.as_notebook(self.marks.notebook(student), student.own_row)
                    text = json.dumps(notebook, ensure_ascii=False)
                    archive.writestr(name, text.encode(errors="replace"))
                elif name:
                    archive.writestr(name, self.marks.page(student).read_bytes())
                elif student.key in matched:
                    self.lists[BY_HAND].append(f"{_named(student)}: {student.page}")

    def report(self) -> str:
        heading = self.roster.header[self.form.column]
        how = f'in the column "{heading}"' if self.form.lms else f'matched by "{heading}"'
        kind = f"{self.form.lms.title()}'s own" if self.form.lms else "a plain list, not an LMS's"
        lines = [f"Read {self.roster.path.name} as {kind}."]
        lines += [f"Gave a grade to {self.given} of {len(self.form.people)} students, {how}."]
        if self.scale != 1:
            most = self.students[0].row["max_total"]
            lines.append(f"Totals out of {most} were scaled to the LMS's {self.form.out_of}.")
        for title, names in self.lists.items():
            if names:
                lines += ["", f"{title} ({len(names)}):", *(f"  {name}" for name in names)]
        # A name must not be able to send the terminal commands.
        return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines)


def export(folder: Path, roster_path: Path, out: Path, column: str | None = None) -> str:
    """Write the grades, the feedback and a report into `out`, and return the report."""
    roster, marks = read_roster(roster_path), Marks(folder)
    students = list(marks.refresh().values())
    if canvas.is_canvas(roster):
        form = canvas.canvas_form(roster, students, marks.outline, column)
    elif moodle.is_moodle(roster, students):
        form = moodle.moodle_form(roster, students, column)
    else:
        form = class_list_form(roster, students, column)
    job = Export(marks, students, roster, form)
    job.match()
    names = [f"{marks.outline.name}-{end}" for end in ("grades.csv", "feedback.zip", "report.txt")]
    with TemporaryDirectory() as temporary, speaking(marks.outline.language):
        grades, feedback, report = (Path(temporary, name) for name in names)
        write_atomically(grades, job.lms_file() if form.lms else job.plain_sheet())
        job.pack_feedback(feedback)
        write_atomically(report, job.report() + "\n")
        if kept := add_generated(Path(temporary), out):
            raise CourseError(f"{out / kept[0]} has been edited. Move it, and run this again.")
    return f"{job.report()}\n\nWrote {', '.join(names)} in {out}."


def _named(student: Student) -> str:
    name, number = student.identity.name, student.row["id"]
    return f"{name} ({number})" if number not in name else name


def _why_nobody(students: list[Student], roster: Roster, form: Form) -> str:
    examples = ", ".join(repr(_named(student)) for student in students[:3])
    if any(student.identity.lms == "canvas-anonymous" for student in students):
        cure = "Canvas imports no anonymous marks: enter them in SpeedGrader, under the same codes."
    elif form.lms == "moodle":
        cure = (
            "Moodle numbers the students afresh for each assignment: is this the right worksheet?"
        )
    elif any(re.fullmatch(r"(?i)[\d.,]+e\+\d+", cell) for line in roster.lines for cell in line):
        cure = "A spreadsheet has rounded its ids, as in 2.02E+11. Save that column as text."
    else:
        cure = "Is it this class's list? If the work came without ids, type them in the gradebook."
    return f"Nobody in the gradebook ({examples}) is in {roster.path}. {cure}"
