"""The tests of one question, and the verdict on an answer."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from companion.teaching.checks.calls import Outcome
from companion.teaching.checks.values import agree
from companion.teaching.language import _


@dataclass(frozen=True)
class Case:
    """One call, and what the solution returns for it."""

    call: str
    inputs: dict[str, Any]
    expected: Any
    points: float
    hint: str
    rtol: float
    atol: float
    no_overflow: bool

    def matches(self, outcome: Outcome, other: Outcome) -> bool:
        """Whether this case cannot tell the two outcomes apart."""
        if outcome.error or other.error:
            return outcome.error == other.error
        if self.no_overflow and outcome.overflowed != other.overflowed:
            return False
        return agree(outcome.value, other.value, self.rtol, self.atol)

    def passes(self, outcome: Outcome) -> bool:
        return self.matches(outcome, Outcome(self.expected))


@dataclass(frozen=True)
class Diagnosis:
    """Fixed sentences about a wrong answer: a known mistake's, a symptom's and a case's hint."""

    mistake: str = ""
    symptom: str = ""
    hint: str = ""

    def in_words(self, details: dict[str, Any]) -> str:
        return " ".join(filter(None, [self.mistake, self.symptom.format(**details), self.hint]))


@dataclass(frozen=True)
class Suite:
    """Some cases, and for each known mistake its hint and its outcome on every case."""

    cases: list[Case]
    mistakes: list[tuple[str, list[Outcome]]]

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "Suite":
        """The inverse of `dataclasses.asdict`."""
        mistakes = [(hint, [Outcome(**o) for o in seen]) for hint, seen in fields["mistakes"]]
        return cls([Case(**case) for case in fields["cases"]], mistakes)

    def failures(self, outcomes: list[Outcome]) -> list[int]:
        return [i for i, case in enumerate(self.cases) if not case.passes(outcomes[i])]

    def score(self, outcomes: list[Outcome]) -> float:
        return sum(c.points for c, o in zip(self.cases, outcomes, strict=True) if c.passes(o))

    def likely_mistake(self, outcomes: list[Outcome]) -> int | None:
        """The index of the known mistake that explains outcomes of which some fail."""
        first = self.failures(outcomes)[0]
        # Prefer a mistake that explains every outcome. A shared error type alone proves little.
        for suspects in (range(len(self.cases)), [] if outcomes[first].error else [first]):
            for index, (_hint, known) in enumerate(self.mistakes):
                if suspects and all(self.cases[i].matches(outcomes[i], known[i]) for i in suspects):
                    return index
        return None

    def diagnosis(self, outcomes: list[Outcome]) -> Diagnosis:
        """What went wrong with outcomes of which some fail."""
        first, mistake = self.failures(outcomes)[0], self.likely_mistake(outcomes)
        case, outcome = self.cases[first], outcomes[first]
        if mistake is not None:
            raised = symptom(case, outcome) if outcome.error else ""
            return Diagnosis(mistake=_(self.mistakes[mistake][0]), symptom=raised)
        return Diagnosis(symptom=symptom(case, outcome), hint=_(case.hint) if case.hint else "")

    def advice(self, outcomes: list[Outcome]) -> str:
        """The likely mistake, or nothing if every case passes."""
        if not (failures := self.failures(outcomes)):
            return ""
        first = failures[0]
        return self.diagnosis(outcomes).in_words(details(self.cases[first], outcomes[first]))


def details(case: Case, outcome: Outcome) -> dict[str, Any]:
    """What goes in the blanks of a symptom."""
    blanks: dict[str, Any] = {"error": outcome.error, "message": outcome.message}
    with suppress(ValueError):  # a ragged list has no shape
        blanks.update(found=np.shape(outcome.value), expected=np.shape(case.expected))
    return blanks


def symptom(case: Case, outcome: Outcome) -> str:
    """What can be said of a wrong outcome. It quotes nothing, and leaves blanks for `details`."""
    if outcome.error == "NotImplementedError":
        return _("Not answered yet: replace `raise NotImplementedError()` with your answer.")
    if outcome.error:
        return _("Your code raised {error}: {message}")
    if outcome.value is None:
        return _("Your function returns nothing. Does it print its result, or lack a `return`?")
    if agree(outcome.value, case.expected, case.rtol, case.atol):
        return _("The values are right, but a step on the way overflows.")
    try:
        found, expected = np.array(outcome.value, dtype=float), np.array(case.expected, dtype=float)
    except (TypeError, ValueError, OverflowError):
        return _("The result is not the one expected. Check its form as well as its values.")
    if found.shape != expected.shape:
        return _("The result has shape {found}, but it should have shape {expected}.")
    if not np.isfinite(found[np.isfinite(expected)]).all():
        return _("The result holds inf or nan. Look for an overflow, log(0) or a division by 0.")
    if np.allclose(-found, expected, case.rtol, case.atol):
        return _("The sign is flipped.")
    if np.allclose(found, expected, rtol=1e-2, atol=0):
        return _("The result is close, but not close enough. Is it rounded, clipped or cut short?")
    return _("The values are not the ones expected.")
