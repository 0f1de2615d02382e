"""Run a student's cells and test the answers. Every comparison happens here, in the grader."""

import re
import symtable
from contextlib import closing, suppress
from dataclasses import dataclass, field

from companion.course.assignments.question import Question
from companion.course.assignments.source import Assignment
from companion.course.grading.process import Limits, Stopped, StudentProcess
from companion.course.grading.reading import Cell, defines
from companion.teaching.checks.calls import Outcome
from companion.teaching.language import _


@dataclass(frozen=True)
class Attempt:
    """What came of trying one question's tests."""

    score: float
    failed: set[int]
    outcomes: list[Outcome]
    errors: dict[int, str]  # of the cells that had run by then
    stopped: str = ""  # why there are no outcomes


@dataclass
class Run:
    """One run of a notebook. `released` holds the student version's cells, by their ids."""

    assignment: Assignment
    released: dict[str, str]
    cells: list[Cell]
    limits: Limits
    attempts: dict[str, list[Attempt]] = field(default_factory=dict)
    errors: dict[int, str] = field(default_factory=dict)  # what went wrong in a cell, by position
    fatal: set[int] = field(default_factory=set)  # the cells that are never run a second time

    def test(self, questions: list[Question]) -> None:
        """Try every question without the libraries, then with them where that is allowed."""
        self.test_with(questions, libraries=False)
        # Starting a process is most of the cost, so full marks need no second one.
        again = [q for q in questions if q.libraries and self.best(q).score < q.points]
        self.test_with(again, libraries=True)

    def test_with(self, questions: list[Question], libraries: bool) -> None:
        for question in questions:
            self.attempts.pop(question.name, None)
        if questions:
            process = StudentProcess(self.limits, libraries, self.assignment.given_functions)
            with closing(process):
                self._run_notebook(process, questions)

    def best(self, question: Question) -> Attempt:
        return max(self.attempts[question.name], key=lambda attempt: attempt.score)

    def _run_notebook(self, process: StudentProcess, questions: list[Question]) -> None:
        sources = {cell.source for cell in self.cells if cell.kind == "code"}
        for source in self._released("given"):
            if source not in sources:  # deleted or edited, but an answer may still need it
                with suppress(Stopped):
                    process.run_cell(source, is_given=True)
        positions = {
            question.name: position(question, self.cells, self.released) for question in questions
        }
        skipped = self._skipped()
        # Testing in place, as the student did, means that reusing a name further down is harmless.
        for i, cell in enumerate(self.cells):
            if cell.kind == "code" and i not in skipped | self.fatal:
                self._run_cell(process, i)
            for question in questions:
                if positions[question.name] == i:
                    self._test(process, question)
            if len(questions) == sum(self._is_settled(q, positions[q.name]) for q in questions):
                return
        # An answer or a helper may have been written further down, and run out of order.
        for question in questions:
            if not self._is_settled(question, positions[question.name]):
                self._test(process, question)

    def _is_settled(self, question: Question, position: int) -> bool:
        """Whether the cells below could not improve this question's mark."""
        if question.name not in self.attempts:
            return False
        if (best := self.best(question)).stopped:
            below = [cell for cell in self.cells[position + 1 :] if cell.kind == "code"]
            return not any(_answers(cell.source, question) for cell in below)
        return best.score == question.points

    def _run_cell(self, process: StudentProcess, i: int) -> None:
        try:
            source = self.cells[i].source
            outcome = process.run_cell(source, is_given=source in self._released("given"))
        except Stopped as reason:
            self.errors[i] = str(reason)
            self.fatal.add(i)
            return
        if outcome.error == "NotImplementedError":
            self.errors[i] = _("Not answered: `raise NotImplementedError()` is still there.")
        elif outcome.error == "ReadyMadeError":
            message = _("This uses {name}, which from-scratch questions are graded without.")
            self.errors[i] = message.format(name=outcome.message)
        elif outcome.error:
            self.errors[i] = f"{outcome.error}: {outcome.message}"
        else:
            self.errors.pop(i, None)

    def _test(self, process: StudentProcess, question: Question) -> None:
        tests, errors = question.tests, dict(self.errors)
        try:
            outcomes = [process.call(case.call, case.inputs) for case in tests.cases]
        except Stopped as reason:
            attempt = Attempt(0, set(range(len(tests.cases))), [], errors, str(reason))
        else:
            failed = set(tests.failures(outcomes))
            attempt = Attempt(tests.score(outcomes), failed, outcomes, errors)
        self.attempts.setdefault(question.name, []).append(attempt)

    def _released(self, role: str) -> list[str]:
        return [source for label, source in self.released.items() if label.startswith(f"{role}-")]

    def _skipped(self) -> set[int]:
        """Released cells that cannot help: illustrations, and blanks left below a real answer."""
        illustrations = self._released("illustration")
        code = {i: cell.source for i, cell in enumerate(self.cells) if cell.kind == "code"}
        skipped: set[int] = set()
        needed: set[str] = set()
        for i in reversed(code):  # an illustration is run after all if a later cell uses its names
            bound, used = _global_names(code[i])
            if code[i] in illustrations and not bound & needed:
                skipped.add(i)
            else:
                needed = (needed - bound) | used
        for question in self.assignment.questions:
            blank = self.released[f"answer-{question.name}"]
            real = [i for i, text in code.items() if text != blank and _answers(text, question)]
            skipped |= {i for i, text in code.items() if text == blank and real and i > real[0]}
        return skipped


def position(question: Question, cells: list[Cell], released: dict[str, str]) -> int:
    """Where a question is first tested: at its check, or else after its answer."""
    code = [(i, cell.source) for i, cell in enumerate(cells) if cell.kind == "code"]
    checks = [i for i, source in code if source == released[f"check-{question.name}"]]
    answers = [i for i, source in code if _answers(source, question)]
    return (checks or answers or [len(cells) - 1])[-1]


def _answers(source: str, question: Question) -> bool:
    return any(defines(source, name) for name in question.answers)


def _global_names(source: str) -> tuple[set[str], set[str]]:
    """The global names that a cell binds, and those that it uses. The cell is not run."""
    try:
        tables = [symtable.symtable(source, "<cell>", "exec")]
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # magics, for one
        return set(), set(re.findall(r"\w+", source))
    bound = {symbol.get_name() for symbol in tables[0].get_symbols() if symbol.is_local()}
    used = set()
    for table in tables:
        tables += table.get_children()
        used |= {s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()}
    return bound, used - bound
