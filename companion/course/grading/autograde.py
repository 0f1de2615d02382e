"""nbgrader's autograding steps, with a sandboxed one in the place of its Execute.

The result is an ordinary autograded notebook: each grade cell's output is its partial credit.
nbgrader reads that output wherever it came from, so here only the grader can write it.
"""

import json
import logging
from dataclasses import replace
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from nbgrader.preprocessors import CheckCellMetadata, DeduplicateIds, NbGraderPreprocessor
from nbgrader.utils import determine_grade, is_grade, is_solution

from companion.course.assignments.notebooks import (
    KERNEL,
    nbgrader_metadata,
    solved_notebook,
    student_notebook,
)
from companion.course.assignments.source import Assignment
from companion.course.errors import CourseError
from companion.course.grading.advice import Rehearsal
from companion.course.grading.graded import grade_id, is_score
from companion.course.grading.marking import Marking
from companion.course.grading.process import BROKEN, Limits
from companion.course.grading.reading import Cell

SAVED = {"code": "saved_outputs", "markdown": "saved_attachments"}  # shown, and never trusted
QUIET = logging.Logger("nbgrader", logging.ERROR)  # a copied cell deserves no warning


class ForgetCopies(DeduplicateIds):
    """Only the last copy of an answer cell keeps its id. The others become ordinary cells."""

    def preprocess_cell(self, cell: NotebookNode, resources: Any, index: int) -> Any:
        cell, resources = super().preprocess_cell(cell, resources, index)
        if not cell.metadata.get("nbgrader"):  # nbgrader leaves an empty entry, then rejects it
            cell.metadata.pop("nbgrader", None)
        return cell, resources


class SandboxedExecute(NbGraderPreprocessor):
    """Run the notebook, then add a grade cell for each question, whatever became of its check."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        marking: Marking = resources["marking"]
        marking.run(resources["rehearsal"])
        for i, error in marking.errors.items():
            nb.cells[i].outputs = [new_output("stream", name="stderr", text=error)]
        questions = marking.assignment.questions
        for question in sorted(questions, key=marking.position)[::-1]:
            mark = marking.marks[question.name]
            cell = new_code_cell(marking.released[f"check-{question.name}"])
            cell.metadata.nbgrader = nbgrader_metadata(question.name, False, question.points)
            cell.metadata.advice = mark.advice
            cell.outputs = [new_output("execute_result", {"text/plain": str(float(mark.score))})]
            nb.cells.insert(marking.position(question) + 1, cell)
        return nb, resources


class Autograder:
    """Turns the cells that a student handed in into an autograded notebook."""

    def __init__(self, assignment: Assignment, limits: Limits) -> None:
        self.assignment, self.limits = assignment, limits
        self.master = {cell.id: cell for cell in student_notebook(assignment).cells}
        self.released = {label: cell.source.strip("\n") for label, cell in self.master.items()}

    def marking(self, cells: tuple[Cell, ...]) -> Marking:
        return Marking(self.assignment, self.released, list(cells), self.limits)

    def autograde(
        self, cells: tuple[Cell, ...], rehearsal: Rehearsal | None = None
    ) -> NotebookNode:
        notebook = self.sanitized(cells)
        resources = {"marking": self.marking(cells), "rehearsal": rehearsal}
        for step in (SandboxedExecute(), CheckCellMetadata()):
            notebook, resources = step.preprocess(notebook, resources)
        for cell in filter(is_grade, notebook.cells):
            cell.metadata.score = determine_grade(cell)[0]
        return notebook

    def try_the_solution(self) -> None:
        """Raise unless the solution gets full marks. If it does not, nobody's would be right."""
        solved = solved_notebook(self.assignment).cells
        cells = [Cell(cell.cell_type, cell.source.strip("\n"), cell.id) for cell in solved]
        ample = replace(self.limits, seconds=max(self.limits.seconds, Limits.seconds))
        marking = Marking(self.assignment, self.released, cells, ample)
        marking.run()
        for question in self.assignment.questions:
            if (mark := marking.marks[question.name]).score < question.points:
                errors = " ".join(list(dict.fromkeys(marking.errors.values()))[:2])
                raise CourseError(
                    f"Nothing was graded, because the solution itself loses marks here, on "
                    f"{question.name}: {mark.advice} {errors}\n{BROKEN}"
                )

    def sanitized(self, cells: tuple[Cell, ...]) -> NotebookNode:
        """The notebook as it is before it runs."""
        notebook = new_notebook(metadata={"kernelspec": KERNEL})
        notebook.cells = [self._sanitize(cell) for cell in cells]
        return ForgetCopies(log=QUIET).preprocess(notebook, {})[0]

    def _sanitize(self, cell: Cell) -> NotebookNode:
        """A new cell with the student's text, none of their outputs or tags, and our metadata."""
        clean = (new_code_cell if cell.kind == "code" else new_markdown_cell)(cell.source)
        clean.metadata.label = cell.label
        if cell.saved:
            clean.metadata[SAVED[cell.kind]] = json.loads(cell.saved)
        original = self.master.get(cell.label)
        if original and is_solution(original) and original.cell_type == cell.kind:
            clean.metadata.nbgrader = NotebookNode(original.metadata.nbgrader)
        elif cell.source in self.released.values():
            clean.metadata.as_released = True
        return clean


def handed_in(notebook: NotebookNode) -> tuple[Cell, ...]:
    """The cells that a graded notebook was made from."""
    cells = []
    for cell in notebook.cells:
        if not is_score(cell):
            saved = cell.metadata.get(SAVED[cell.cell_type])
            name = grade_id(cell)  # release 0.1.0 kept only this
            label = f"written-{name}" if name and cell.cell_type == "markdown" else name
            label = cell.metadata.get("label", label)
            cells.append(Cell(cell.cell_type, cell.source, label, saved and json.dumps(saved)))
    return tuple(cells)
