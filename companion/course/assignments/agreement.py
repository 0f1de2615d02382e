"""Test that an assignment's solutions agree with the helpers that its students are given."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
import sympy as sp
from numpy.typing import NDArray

from companion.course.assignments.question import names_in, run
from companion.course.assignments.source import Assignment
from companion.course.errors import CourseError


def check_agreements(assignment: Assignment) -> None:
    """Every given function needs an agreement cell, and each of those must hold."""
    named = names_in("\n".join(code for _, code in assignment.agreements))
    for name, value in assignment.given.items():
        if inspect.isfunction(value) and value.__module__ == "__main__" and name not in named:
            raise CourseError(
                f"{assignment.name}: nothing ties the given function {name} to the solutions. "
                "Add an agreement cell (docs/assignments.md)."
            )
    run_agreements(assignment)


def run_agreements(assignment: Assignment) -> None:
    """Run each agreement cell after the solutions above it."""
    for above, code in assignment.agreements:
        solutions = "\n".join(question.solution for question in assignment.questions[:above])
        names = run(solutions, assignment.given) | {"same": same, "slopes": slopes}
        try:
            exec(code, names)
        except Exception as error:
            raise CourseError(
                f"{assignment.name}: the solutions and the given code no longer agree, so an "
                f"honest answer could lose marks. This failed:\n{code}\n{error}"
            ) from error


def same(first: Any, second: Any) -> None:
    """Fail unless two numbers, arrays or SymPy formulas are equal. Formulas are tried once."""
    one, other = (sp.Matrix(np.ravel(np.array(x, dtype=object))) for x in (first, second))
    symbols = sorted(one.free_symbols | other.free_symbols, key=str)
    point = dict(
        zip(symbols, np.random.default_rng(0).uniform(0.1, 0.9, len(symbols)), strict=True)
    )
    found, expected = (np.array(x.subs(point).evalf(), dtype=float) for x in (one, other))
    np.testing.assert_allclose(found, expected, rtol=1e-5, atol=1e-8)


def slopes(function: Callable[[NDArray], Any], point: NDArray, h: float = 1e-5) -> NDArray:
    """The slope of a function in each entry of `point`, by central differences."""
    nudges = h * np.eye(point.size).reshape(-1, *point.shape)
    found = np.array(
        [np.subtract(function(point + v), function(point - v)) / (2 * h) for v in nudges]
    )
    return found.reshape(point.shape + found.shape[1:])
