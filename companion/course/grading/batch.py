"""Grade a whole class: in parallel, resumably, and with one notebook per worker in memory."""

import hashlib
import json
import threading
import traceback
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from nbformat import NotebookNode

from companion.course.assignments.source import Assignment
from companion.course.errors import CourseError
from companion.course.folders import write_atomically
from companion.course.grading import graded
from companion.course.grading.advice import Rehearsal
from companion.course.grading.autograde import Autograder, handed_in
from companion.course.grading.marks import Marks
from companion.course.grading.outline import outline
from companion.course.grading.process import Cancelled, Limits
from companion.course.grading.reading import Work, read_work
from companion.course.grading.records import Records, Result, Student
from companion.course.grading.sandbox import PACKAGE
from companion.course.grading.submissions import Submission, open_submissions
from companion.course.grading.tables import Row

FATAL = (Cancelled, CourseError, OSError)  # these would strike every student alike
Rehearsed = Future[dict[str, Rehearsal]]  # by the digest of the work, in case its file changes


class Batch:
    """The grading of one assignment into the folder `out`. It changes results, never decisions."""

    def __init__(self, assignment: Assignment, out: Path, limits: Limits) -> None:
        self.assignment, self.out, self.limits = assignment, out, limits
        self.outline = outline(assignment)
        self.marks = Marks(out, self.outline)
        self.autograder = Autograder(assignment, limits)
        self.setting = (_grader_digest(), assignment.text, assignment.language, limits)
        self._trial_lock, self._is_tried = threading.Lock(), False
        self.passed_over: set[str] = set()  # the students who have later work than the download's

    def grade(
        self, download: Path, jobs: int, options: Row | None = None, whose: str | None = None
    ) -> dict[str, Student]:
        """Grade what is new in `download`, and any earlier work whose marks may be out of date."""
        if download.resolve() == self.out.resolve():
            raise CourseError("Choose an --out folder apart from the submissions.")
        records = self.marks.records()
        owner = records.named(whose).identity if whose else None
        done: list[Student] = []
        with open_submissions(download, self.out, owner) as found, ThreadPoolExecutor(jobs) as pool:
            if options and not records.students:  # even an interrupted run remembers its source
                self.marks.begin(options)
            present = {_enrol(records, submission).key: submission for submission in found}
            todo = [
                (student, present.get(key), str(download.resolve()))
                for key, student in records.students.items()
                if key in present or student.result.notebook
            ]
            try:
                # Every rehearsal ends before any hidden test begins. Otherwise one student's code
                # could spell out a hidden input to another's, by how long it keeps a core busy.
                rehearsals = [pool.submit(self._rehearse, *each) for each in todo]
                for count, rehearsed in enumerate(as_completed(rehearsals), start=1):
                    if isinstance(error := rehearsed.exception(), FATAL):
                        raise error
                    if count % 25 == 0:
                        say(f"Preparing the feedback: {count} of {len(todo)}")
                tasks = [
                    pool.submit(self._grade_one, *each, rehearsed)
                    for each, rehearsed in zip(todo, rehearsals, strict=True)
                ]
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
        self._try_the_solution()
        again = graded.scores(self.autograder.autograde(handed_in(self.marks.notebook(best))))
        return sum(again.values()) < best.result.score

    def _rehearse(
        self, student: Student, submission: Submission | None, download: str
    ) -> dict[str, Rehearsal]:
        """Try the examples on the student's work, unless its marks are up to date."""
        student, work, versions = self._latest(student, submission, download)
        if not (work and work.cells) or self._stored(student, work, versions)[1]:
            return {}
        self._try_the_solution()
        return {self._inputs(work): self.autograder.marking(work.cells).rehearse()}

    def _grade_one(
        self, student: Student, submission: Submission | None, download: str, rehearsed: Rehearsed
    ) -> tuple[Student, bool]:
        """The student with their new result, and whether anything about it is new."""
        student, work, versions = self._latest(student, submission, download)
        if work is None:
            return student, False
        result, is_new = self._result(student, work, versions, rehearsed)
        return replace(student, result=result), is_new or result != student.result

    def _latest(
        self, student: Student, submission: Submission | None, download: str
    ) -> tuple[Student, Work | None, Row]:
        """The student, the work that counts (just handed in, or else stored), and its versions."""
        before = student.result
        if submission:
            work = read_work(submission, self.assignment)
            versions = self._versions(work, before)
            entry = [download, versions["the work"]]
            if submission.overrules or not student.has_later_work(submission.identity, *entry):
                downloads = [*(seen for seen in student.downloads if seen != entry), entry]
                files = [file.name for file in submission.files]
                student = replace(student, identity=submission.identity, files=files)
                return replace(student, downloads=downloads), work, versions
            self.passed_over.add(student.key)
        notebook = self.marks.notebook(student)
        if not notebook.cells:
            return student, None, before.versions
        found = notebook.metadata.grading
        return student, Work(found.status, found.detail, handed_in(notebook)), before.versions

    def _versions(self, work: Work, before: Result) -> Row:
        if work.cells:
            versions = graded.versions(self.autograder.sanitized(work.cells), self.outline)
        else:
            versions = dict.fromkeys(["the work", "the code"], work.digest)
        # Rewording the assignment can move the edges of an answer that has not itself changed.
        known = before.versions.get("the work")
        is_same = known == versions["the work"] or (known == "unknown" and not work.cells)
        return before.versions if is_same else versions

    def _inputs(self, work: Work) -> str:
        """A digest of all that the marks depend on."""
        return graded.digest((self.setting, work))

    def _stored(
        self, student: Student, work: Work, versions: Row
    ) -> tuple[str, NotebookNode | None]:
        """Where the graded notebook belongs, and the one that is there if it is up to date."""
        # Every version of the work is kept, for the sake of any marks that were set aside.
        name = f"autograded/{student.key}-{versions['the work']}.ipynb"
        notebook = graded.read_graded(self.out / name)
        is_current = notebook.metadata.get("grading", {}).get("inputs") == self._inputs(work)
        return name, notebook if is_current else None

    def _result(
        self, student: Student, work: Work, versions: Row, rehearsed: Rehearsed
    ) -> tuple[Result, bool]:
        inputs = self._inputs(work)
        result = Result(work.status, work.detail, None, versions, "", inputs)
        if not work.cells:
            return result, False
        name, notebook = self._stored(student, work, versions)
        is_new = notebook is None
        if notebook is None:
            try:
                self._try_the_solution()
                notebook = self.autograder.autograde(work.cells, rehearsed.result().get(inputs))
            except FATAL:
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

    def _try_the_solution(self) -> None:
        with self._trial_lock:
            if not self._is_tried:
                self.autograder.try_the_solution()
                self._is_tried = True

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
