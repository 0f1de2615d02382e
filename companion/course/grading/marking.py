"""Mark a notebook: words from a rehearsal on the visible examples, marks from the hidden tests.

Code that has seen a hidden input can spell it out in anything that it does: an error's name, the
shape of a result, or which later cells fail. So such a run yields only scores and verdicts.
"""

from copy import copy
from dataclasses import dataclass, field, replace

from companion.course.assignments.follow_through import SecondChance, second_chances
from companion.course.assignments.question import Question
from companion.course.assignments.source import Assignment
from companion.course.grading.advice import Rehearsal, advice, rehearsal_of, verdict_on
from companion.course.grading.process import Limits
from companion.course.grading.reading import Cell
from companion.course.grading.running import Run, position
from companion.teaching.language import _


@dataclass(frozen=True)
class Mark:
    score: float
    advice: str


@dataclass
class Marking:
    """The marking of one notebook. `released` holds the student version's cells, by their ids."""

    assignment: Assignment
    released: dict[str, str]
    cells: list[Cell]
    limits: Limits
    marks: dict[str, Mark] = field(default_factory=dict)
    errors: dict[int, str] = field(default_factory=dict)  # of the rehearsal's cells, by position

    def rehearse(self) -> Rehearsal:
        """Try the visible examples, in a process that never gets a hidden input."""
        run, questions = self._run_of(self.cells), self.assignment.questions
        run.test([_with_examples_for_tests(question) for question in questions])
        return rehearsal_of(run, questions)

    def run(self, rehearsal: Rehearsal | None = None) -> None:
        # The rehearsal goes first. Afterwards, it could read a message in the time on the clock.
        rehearsal, questions = rehearsal or self.rehearse(), self.assignment.questions
        self.errors = rehearsal.errors
        hidden = self._run_of(self.cells)
        hidden.test(questions)
        code = [cell.source if cell.kind == "code" else "" for cell in self.cells]
        failed = {question.name: hidden.best(question).failed for question in questions}
        chances = list(second_chances(self.assignment, code, failed))
        for question in questions:
            own = [chance for chance in chances if chance.question is question]
            self.marks[question.name] = self._mark(question, hidden, own, rehearsal)

    def position(self, question: Question) -> int:
        return position(question, self.cells, self.released)

    def _mark(
        self, question: Question, hidden: Run, chances: list[SecondChance], rehearsal: Rehearsal
    ) -> Mark:
        attempt = hidden.best(question)
        score, failed, lent, words = attempt.score, attempt.failed, set[str](), []
        for chance in chances:
            if regained := self._regained(chance, hidden.fatal):
                score += sum(question.tests.cases[i].points for i in regained)
                failed, lent = failed - regained, lent.union(chance.lent)
        if lent:
            note = _("This builds on a wrong `{names}`, so it was marked with a right one.")
            words.append(note.format(names="`, `".join(sorted(lent))))
        if failed:
            words.append(advice(question, verdict_on(question, attempt), rehearsal, self.cells))
        return Mark(score, " ".join(words))

    def _regained(self, chance: SecondChance, fatal: set[int]) -> set[int]:
        """The tests that only an earlier slip failed."""
        cells = [replace(c, source=code) for c, code in zip(self.cells, chance.cells, strict=True)]
        second = self._run_of([Cell("code", chance.opening, ""), *cells])
        second.fatal = {i + 1 for i in fatal}
        second.test_with([chance.question], chance.question.libraries)
        return chance.cases - second.best(chance.question).failed

    def _run_of(self, cells: list[Cell]) -> Run:
        return Run(self.assignment, self.released, cells, self.limits)


def _with_examples_for_tests(question: Question) -> Question:
    visible = copy(question)
    cases = [replace(case, points=1) for case in question.examples.cases]
    visible.tests = replace(question.examples, cases=cases)
    return visible
