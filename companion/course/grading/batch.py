"""Grade a whole class: in parallel, resumably, and with one notebook per worker in memory."""

import hashlib
import json
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from nbformat import NotebookNode

from companion.course.assignments.source import Assignment
from companion.course.errors import CourseError
from companion.course.folders import write_atomically
from companion.course.grading import graded
from companion.course.grading.autograde import Autograder, handed_in
from companion.course.grading.marks import Marks
from companion.course.grading.outline import outline
from companion.course.grading.process import Cancelled, Limits
from companion.course.grading.reading import Cell, Work, read_work
from companion.course.grading.records import Records, Result, Student
from companion.course.grading.sandbox import PACKAGE
from companion.course.grading.submissions import Submission, open_submissions
from companion.course.grading.tables import Row


class Batch:
    """The grading of one assignment into the folder `out`. It changes results, never decisions."""

    def __init__(self, assignment: Assignment, out: Path, limits: Limits) -> None:
        self.assignment, self.out, self.limits = assignment, out, limits
        self.outline = outline(assignment)
        self.marks = Marks(out, self.outline)
        self.autograder = Autograder(assignment, limits)
        self.setting = (_grader_digest(), assignment.text, assignment.language, limits)
        self._trial_lock, self._is_tried = threading.Lock(), False

    def grade(self, download: Path, jobs: int, options: Row | None = None) -> dict[str, Student]:
        """Grade what is new in `download`, and any earlier work whose marks may be out of date."""
        if download.resolve() == self.out.resolve():
            raise CourseError("Choose an --out folder apart from the submissions.")
        records = self.marks.records()
        done: list[Student] = []
        with open_submissions(download, self.out) as found, ThreadPoolExecutor(jobs) as pool:
            present = {_enrol(records, submission).key: submission for submission in found}
            tasks = [
                pool.submit(self._grade_one, student, present.get(key), download.name)
                for key, student in records.students.items()
                if key in present or student.result.notebook
            ]
            try:
                for task in as_completed(tasks):
                    student, is_new = task.result()
                    done.append(student)
                    if is_new or student.key in present:
                        self._report(f"[{len(done)}/{len(tasks)}]", student, is_new)
            except BaseException:  # the graded notebooks are stored, and the next run finds them
                self.limits.cancelled.set()
                pool.shutdown(cancel_futures=True)
                raise
        with self.marks.changing() as records:  # read again: marking may have gone on meanwhile
            records.outline = replace(self.outline, rubrics=records.outline.rubrics)
            records.options = options or records.options
            for new in done:
                student = records.students.get(new.key) or records.add(new.key, new.identity)
                student.identity, student.files = new.identity, new.files
                student.result, student.downloads = new.result, new.downloads
        return self.marks.refresh()

    def would_lose_marks(self) -> bool:
        """Whether the best work in the folder earns less from this source than it has now."""
        best = max(self.marks.students().values(), key=lambda s: s.result.score, default=None)
        if not (best and best.result.notebook):
            return False
        again = graded.scores(self._autograde(handed_in(self.marks.notebook(best))))
        return sum(again.values()) < best.result.score

    def _grade_one(
        self, student: Student, submission: Submission | None, download: str
    ) -> tuple[Student, bool]:
        """The student with their new result, and whether anything had to be worked out."""
        before = student.result
        if submission:
            work = read_work(submission, self.assignment)
            versions = self._versions(work, before)
            entry = [download, versions["the work"]]
            # Grading the first download once more must not undo a resubmission from a later one.
            if entry not in student.downloads or student.downloads[-1][0] == download:
                downloads = [*(seen for seen in student.downloads if seen != entry), entry]
                files = [file.name for file in submission.files]
                student = replace(student, identity=submission.identity, files=files)
                result, is_new = self._result(student, work, versions)
                return replace(student, result=result, downloads=downloads), is_new
        notebook = self.marks.notebook(student)
        if not notebook.cells:
            return student, False
        found = notebook.metadata.grading
        work = Work(found.status, found.detail, handed_in(notebook))
        result, is_new = self._result(student, work, before.versions)
        return replace(student, result=result), is_new

    def _versions(self, work: Work, before: Result) -> Row:
        if work.cells:
            versions = graded.versions(self.autograder.sanitized(work.cells), self.outline)
        else:
            versions = dict.fromkeys(["the work", "the code"], work.digest)
        # Rewording the assignment can move the edges of an answer that has not itself changed.
        known = before.versions.get("the work")
        is_same = known == versions["the work"] or (known == "unknown" and not work.cells)
        return before.versions if is_same else versions

    def _result(self, student: Student, work: Work, versions: Row) -> tuple[Result, bool]:
        inputs = graded.digest((self.setting, work))
        result = Result(work.status, work.detail, None, versions, "", inputs)
        if not work.cells:
            return result, result != student.result
        # Every version of the work is kept, for the sake of any marks that were set aside.
        name = f"autograded/{student.key}-{versions['the work']}.ipynb"
        notebook = graded.read_graded(self.out / name)
        is_new = notebook.metadata.get("grading", {}).get("inputs") != inputs
        if is_new:
            try:
                notebook = self._autograde(work.cells)
            except (Cancelled, CourseError, OSError):  # these would strike every student alike
                raise
            except Exception as error:
                notebook, inputs = self.autograder.sanitized(work.cells), ""
                place = traceback.extract_tb(error.__traceback__)[-1]
                # Not its message, which could quote what the student's code made of a hidden input.
                detail = f"{type(error).__name__} in {Path(place.filename).name}:{place.lineno}."
                result = replace(result, status="grader error", detail=detail)
            grading = {"status": work.status, "detail": work.detail, "inputs": inputs}
            notebook.metadata.grading = grading | {"student": student.identity.name}
            write_atomically(self.out / name, json.dumps(notebook))
        scores = graded.scores(notebook) if inputs else None
        return replace(result, scores=scores, notebook=name, inputs=inputs), is_new

    def _autograde(self, cells: tuple[Cell, ...]) -> NotebookNode:
        with self._trial_lock:
            if not self._is_tried:
                self.autograder.try_the_solution()
                self._is_tried = True
        return self.autograder.autograde(cells)

    def _report(self, count: str, student: Student, is_new: bool) -> None:
        result = student.result
        score = f"{result.score:g}/{self.outline.points:g} " if result.scores else ""
        status = result.status if is_new else f"{result.status} (unchanged)"
        say(f"{count} {student.identity.name}: {score}{status}. {result.detail}".strip(". "))


def say(text: str) -> None:
    """Print a line of progress. A file's name must not be able to send the terminal commands."""
    print("".join(c if c.isprintable() else "?" for c in text), flush=True)


def _enrol(records: Records, submission: Submission) -> Student:
    identity = submission.identity
    student = records.find(identity) or records.add(identity.key, identity)
    student.files = student.files or [file.name for file in submission.files]
    return student


def _grader_digest() -> str:
    """This changes whenever the package or a library does, whatever its version number says."""
    libraries = [version(name) for name in ("numpy", "scipy", "sympy", "pandas", "scikit-learn")]
    found = hashlib.sha256(ascii(libraries).encode())
    for path in sorted(PACKAGE.rglob("*")):
        if path.is_file() and path.suffix != ".pyc":
            found.update(path.read_bytes())
    return found.hexdigest()
