"""What a student is told of a question that lost marks.

`verdict_on` is the only way from a hidden test to the feedback, and it can only choose among the
grader's own words. `advice` fills in their blanks from a run that saw no hidden input.
"""

from dataclasses import dataclass, field, replace
from typing import Any

from companion.course.assignments.question import Question
from companion.course.grading.reading import Cell, defines
from companion.course.grading.running import Attempt, Run
from companion.teaching.checks.cases import Diagnosis, details, symptom
from companion.teaching.checks.scratch import from_scratch_advice
from companion.teaching.language import _

# A student can make up an error's name, so one that is not here is only "an error".
NAMED_ERRORS = {
    *("AssertionError", "AttributeError", "FloatingPointError", "ImportError", "IndexError"),
    *("KeyError", "LinAlgError", "ModuleNotFoundError", "NameError", "OverflowError"),
    *("RecursionError", "RuntimeError", "StopIteration", "TypeError", "UnboundLocalError"),
    *("ValueError", "ZeroDivisionError"),
}


@dataclass(frozen=True)
class Verdict:
    """One choice from a short list, which is fixed before any student's code runs."""

    stopped: str = ""  # one of the grader's reasons for ending a process
    missing: str = ""  # one of the question's names
    ready_made: bool = False
    diagnosis: Diagnosis = field(default_factory=Diagnosis)
    error: str = ""  # one of NAMED_ERRORS


@dataclass(frozen=True)
class Rehearsal:
    """What went wrong on the visible examples. It is small enough to keep for a whole class."""

    errors: dict[int, str]  # of the cells, by position
    errors_before: dict[str, dict[int, str]]  # the same, when each question was tried
    failures: dict[str, list[tuple[str, dict[str, Any]]]]  # each one's symptom and its details


def rehearsal_of(run: Run, questions: list[Question]) -> Rehearsal:
    """All that the feedback needs of a run on the examples."""
    failures = {
        question.name: [
            (symptom(case, outcome), details(case, outcome))
            for attempt in run.attempts[question.name]
            for case, outcome in zip(question.examples.cases, attempt.outcomes, strict=False)
            if not case.passes(outcome)
        ]
        for question in questions
    }
    return Rehearsal(run.errors, {q.name: run.best(q).errors for q in questions}, failures)


def verdict_on(question: Question, attempt: Attempt) -> Verdict:
    """The verdict on an attempt at the hidden tests, of which some failed."""
    if attempt.stopped:
        return Verdict(stopped=attempt.stopped)
    for outcome in reversed(attempt.outcomes):
        missing = [name for name in question.answers if f"'{name}'" in outcome.message]
        if outcome.error == "NameError" and missing:
            return Verdict(missing=missing[0])
        if outcome.error == "ReadyMadeError":
            return Verdict(ready_made=True)
    error = attempt.outcomes[min(attempt.failed)].error
    return Verdict(diagnosis=question.tests.diagnosis(attempt.outcomes), error=_named(error))


def advice(question: Question, verdict: Verdict, rehearsal: Rehearsal, cells: list[Cell]) -> str:
    """The verdict in words, with the particulars of an example that went wrong in the same way."""
    if verdict.stopped:
        return verdict.stopped
    if verdict.missing:
        errors = rehearsal.errors_before[question.name]
        return _why_missing(question, verdict.missing, cells, errors)
    failures = rehearsal.failures[question.name]
    if verdict.ready_made:
        used = [told["message"] for _symptom, told in failures if told["error"] == "ReadyMadeError"]
        return from_scratch_advice(used[0] if used else _("a library"))
    diagnosis = verdict.diagnosis
    for its_symptom, told in failures:
        if its_symptom == diagnosis.symptom and _named(told["error"]) == verdict.error:
            return diagnosis.in_words(told)
    if "{found}" in diagnosis.symptom:  # even the right shape would tell of the input's size
        diagnosis = replace(diagnosis, symptom=_("In a hidden test, the result's shape is wrong."))
    withheld = _("its message is withheld, because only a hidden test raises it.")
    return diagnosis.in_words({"error": verdict.error or _("an error"), "message": withheld})


def _named(error: str) -> str:
    return error if error in NAMED_ERRORS else ""


def _why_missing(question: Question, name: str, cells: list[Cell], errors: dict[int, str]) -> str:
    for i, cell in enumerate(cells):
        is_answer = cell.label == f"answer-{question.name}" or defines(cell.source, name)
        if is_answer and i in errors:
            message = _("The cell that should define `{name}` failed. {reason}")
            return message.format(name=name, reason=errors[i])
    if any(cell.kind != "code" and defines(cell.source, name) for cell in cells):
        message = _("`{name}` is in a Markdown or raw cell, so it never ran. Use a code cell.")
    else:
        message = _("`{name}` is missing: was its cell deleted, or the name changed?")
    return message.format(name=name)
