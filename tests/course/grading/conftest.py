import copy
import csv
import json
import re
from pathlib import Path

import pytest

from companion.course.assignments.notebooks import solved_notebook
from companion.course.assignments.source import read_source
from companion.course.cli import main
from companion.course.grading.batch import Batch
from companion.course.grading.launch import sandbox_problem
from companion.course.grading.marking import Mark, Marking
from companion.course.grading.process import Limits


class Classroom:
    """Hands in versions of quiz.md, whose three questions are worth 1, 2 and 4, and grades them."""

    source = Path(__file__).with_name("quiz.md")

    def __init__(self, folder):
        self.folder, self.inbox, self.out = folder, folder / "inbox", folder / "out"
        self.assignment = read_source(self.source)
        self.solved = solved_notebook(self.assignment)

    def notebook(self, edit=None, why=None, **answers):
        """The solved notebook as bytes, with some answers replaced and then `edit` applied."""
        notebook = copy.deepcopy(self.solved)
        for cell in notebook.cells:
            cell.source = answers.get(cell.id.partition("answer-")[2], cell.source)
        notebook.cells[-1].source = why or notebook.cells[-1].source
        if edit:
            edit(notebook)
        return json.dumps(notebook, ensure_ascii=False).encode()

    def hand_in(self, name, content=None):
        path = self.inbox / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.notebook() if content is None else content)

    def grade(self, source=None, jobs=2, seconds=10, megabytes=1024):
        """Grade in the sandbox wherever there is one. All the code that runs is the tests' own."""
        limits = Limits(seconds, megabytes, sandboxed=not sandbox_problem())
        Batch(self.assignment, self.out, limits).grade(source or self.inbox, jobs)
        return self.rows()

    def rows(self):
        with (self.out / "gradebook.csv").open(encoding="utf-8-sig", newline="") as file:
            return {row["student"]: row for row in csv.DictReader(file)}

    def command(self, *options):
        """Grade as an instructor does, and return the exit code."""
        arguments = ["grade", "quiz", self.inbox, "--out", self.out, *options]
        return main(["assignments", *map(str, arguments)])

    def save(self, rows, encoding="utf-8-sig", delimiter=","):
        """Save the gradebook as a spreadsheet might, with the rows in another order."""
        names = list(dict.fromkeys(name for row in rows.values() for name in row))
        path = self.out / "gradebook.csv"
        with path.open("w", encoding=encoding, errors="replace", newline="") as file:
            writer = csv.DictWriter(file, names, delimiter=delimiter)
            writer.writeheader()
            writer.writerows(reversed(rows.values()))

    def type_in(self, student, /, **cells):
        rows = self.rows()
        self.save(rows | {student: rows.get(student, {"student": student}) | cells})

    def page(self, student):
        return (self.out / self.rows()[student]["feedback"]).read_text(encoding="utf-8")


def cells(row, names):
    return [row[name] for name in names.split()]


@pytest.fixture
def room(tmp_path):
    return Classroom(tmp_path)


@pytest.fixture(scope="module")
def shared_room(tmp_path_factory):
    return Classroom(tmp_path_factory.mktemp("room"))


@pytest.fixture
def no_running(monkeypatch):
    """For tests of the records: run no code, and give the marks to any answer that is solved."""

    def run(marking, rehearsal=None):
        code = "\n".join(cell.source for cell in marking.cells)
        for question in marking.assignment.questions:
            is_solved = re.findall("return .*", question.solution)[0] in code
            marking.marks[question.name] = Mark(question.points * is_solved, "")

    monkeypatch.setattr(Marking, "run", run)
    monkeypatch.setattr(Marking, "rehearse", lambda marking: None)


@pytest.fixture
def sandbox():
    if problem := sandbox_problem():
        pytest.skip(f"needs the bubblewrap sandbox: {problem}")
