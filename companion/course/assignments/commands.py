"""The `companion assignments` commands. Each imports what it needs only when it runs."""

import argparse
from pathlib import Path
from typing import Any

from companion.course.grading.command import add_grade, require_nbgrader
from companion.course.lms.commands import add_export_and_totals
from companion.course.marking.command import add_mark
from companion.course.seeds import secret_seed
from companion.teaching.language import LANGUAGES


def add_commands(subparsers: Any) -> None:
    """Add `assignments` and its subcommands to the command line."""
    parser = subparsers.add_parser("assignments", help="hand out and grade the assignments")
    actions = parser.add_subparsers(dest="action", required=True)
    source = argparse.ArgumentParser(add_help=False)
    source.add_argument(
        "--source",
        type=Path,
        default=Path("assignments"),
        metavar="FOLDER",
        help="the folder of assignment sources (default: ./assignments)",
    )
    common = argparse.ArgumentParser(add_help=False, parents=[source])
    common.add_argument(
        "--lang", choices=LANGUAGES, default="en", help="the language that the students will read"
    )
    for action, kind in (("release", "student"), ("solutions", "solved")):
        summary = f"write the {kind} notebooks, DIR/NAME.ipynb"
        writer = actions.add_parser(action, parents=[common], help=summary, description=summary)
        writer.add_argument("folder", type=Path, metavar="DIR")
        writer.set_defaults(run=_write)

    summary = "write a private copy of the sources, with every autograded question varied"
    vary = actions.add_parser("vary", parents=[source], help=summary, description=summary)
    vary.add_argument("folder", type=Path, metavar="DIR")
    vary.add_argument("--seed", metavar="WORD", required=True, help="a secret; one for each term")
    vary.set_defaults(run=_vary)

    add_grade(actions)
    add_mark(actions)
    add_export_and_totals(actions)


def _vary(arguments: argparse.Namespace) -> None:
    from companion.course.assignments.variations import seeded
    from companion.course.assignments.varying import vary

    seed = secret_seed(arguments.seed)
    for name, (copied, most) in vary(arguments.source, arguments.folder, seeded(seed)).items():
        if most:
            share = f"{copied:g} of {most:g} autograded marks ({copied / most:.0%})"
            print(f"{name}: the public solutions earn {share}.")
        else:
            print(f"{name}: copied as it is, since it has no autograded questions.")
    print(f"Wrote {arguments.folder}. Give it as --source to release, solutions and grade.")


def _write(arguments: argparse.Namespace) -> None:
    require_nbgrader()
    from companion.course.assignments.agreement import run_agreements
    from companion.course.assignments.notebooks import (
        solved_notebook,
        student_notebook,
        write_notebooks,
    )
    from companion.course.assignments.source import find_sources, read_source

    make = student_notebook if arguments.action == "release" else solved_notebook
    notebooks = {}
    for name, path in find_sources(arguments.source).items():
        assignment = read_source(path, arguments.lang)
        notebooks[arguments.folder / f"{name}.ipynb"] = make(assignment)
        run_agreements(assignment)  # a copy may have been edited since it was varied
    write_notebooks(notebooks)
    print(*notebooks, sep="\n")
