"""`companion assignments grade`. It imports what it needs only when it runs."""

import argparse
import atexit
import gc
import os
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from companion.course.errors import CourseError
from companion.teaching.language import LANGUAGES, speaking

if TYPE_CHECKING:
    from companion.course.grading.batch import Batch
    from companion.course.grading.records import Student


def add_grade(actions: Any) -> None:
    summary = "grade a class, and write a gradebook and feedback pages"
    grade = actions.add_parser("grade", help=summary, description=summary)
    option = grade.add_argument
    option("name", metavar="NAME", help="the assignment, such as assignment1")
    option("submissions", metavar="SUBMISSIONS", type=Path, help="a folder, a zip or a notebook")
    option("--out", metavar="DIR", type=Path, required=True, help="use it again for late work")
    option("--student", metavar="ID", help="the row whose work this one notebook replaces")
    option("--source", metavar="FOLDER", type=Path, help="as last time, or else ./assignments")
    option("--lang", choices=LANGUAGES, help="of the feedback: as last time, or else en")
    option("--timeout", metavar="S", type=positive, help="CPU seconds a cell (20)")
    option("--memory", metavar="MB", type=positive, help="for a student (2048)")
    option("--jobs", metavar="N", type=positive, help="students at a time (one for each core)")
    option("--no-sandbox", action="store_true", help="give students' code your own access")
    option("--container", action="store_true", help="grade in Docker or Podman, on any system")
    option("--engine", choices=("podman", "docker"), help="for --container, if you have both")
    option("--source-is-guess", action="store_true", help=argparse.SUPPRESS)  # to the container
    grade.set_defaults(run=_grade)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def require_nbgrader() -> None:
    if find_spec("nbgrader") is None:
        raise CourseError(
            'This command needs nbgrader. In the course\'s repository, run: pip install ".[teach]"'
        )


def _grade(arguments: argparse.Namespace) -> int:
    require_nbgrader()
    _start_quickly()
    arguments.name = arguments.name.removesuffix(".ipynb")
    is_guess = _recall_options(arguments) or arguments.source_is_guess
    if arguments.memory < 1024:
        raise CourseError("--memory must be at least 1024: the libraries need much of that.")
    try:
        if arguments.container or arguments.engine:
            from companion.course.grading.container import grade_in_container

            return grade_in_container(arguments, is_guess)
        with speaking(arguments.lang):
            _grade_here(arguments, is_guess)
    except KeyboardInterrupt:
        print("Interrupted. Run the same command to carry on from here.", file=sys.stderr)
        return 130
    return 0


def _start_quickly() -> None:
    """Loading the libraries takes as long as grading a small class."""
    gc.set_threshold(100_000)  # they make many lasting objects, in which there is no garbage
    atexit.register(gc.freeze)
    # If it can, jsonschema spends most of a second on a grammar of IRIs. Notebooks need none.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


def _recall_options(arguments: argparse.Namespace) -> bool:
    """Fill in the options not given from the folder's last run. True if the source is a guess."""
    from companion.course.grading.records import read_records

    path = arguments.out / "records.json"
    last = read_records(path).options if path.exists() else {}
    arguments.lang = arguments.lang or last.get("lang", "en")
    arguments.timeout = arguments.timeout or int(last.get("timeout", 20))
    arguments.memory = arguments.memory or int(last.get("memory", 2048))
    if arguments.source or not last:
        is_guess, arguments.source = not arguments.source, arguments.source or Path("assignments")
        return is_guess
    for folder in (arguments.out / last["source nearby"], Path(last["source"])):
        if folder.is_dir():  # the first is still right if both folders were moved together
            arguments.source = folder.resolve()
            return False
    raise CourseError(
        f"{arguments.out} was graded from {last['source']}, which is not there now. "
        "Say where it is, with --source."
    )


def _remembered(arguments: argparse.Namespace) -> dict[str, str]:
    source = nearby = str(arguments.source.resolve())
    with suppress(ValueError):  # on another drive
        nearby = os.path.relpath(source, arguments.out.resolve())
    options = {name: str(vars(arguments)[name]) for name in ("lang", "timeout", "memory")}
    return options | {"source": source, "source nearby": nearby}


def _grade_here(arguments: argparse.Namespace, is_guess: bool) -> None:
    from joblib import cpu_count  # unlike os.cpu_count, it heeds a container's share

    from companion.course.assignments.source import find_sources, read_source
    from companion.course.grading.batch import Batch
    from companion.course.grading.launch import require_sandbox
    from companion.course.grading.process import Limits
    from companion.course.grading.sandbox import require_hidden

    sources = find_sources(arguments.source)
    if (name := arguments.name) not in sources:
        raise CourseError(f"There is no assignment {name!r}. Choose from: {', '.join(sources)}.")
    if not arguments.no_sandbox:
        require_sandbox()
        require_hidden([arguments.source, arguments.submissions, arguments.out])
    limits = Limits(arguments.timeout, arguments.memory, sandboxed=not arguments.no_sandbox)
    batch = Batch(read_source(sources[name], arguments.lang), arguments.out, limits)
    if is_guess and batch.would_lose_marks():  # release 0.1.0 did not record the source
        raise CourseError(
            f"The work in {arguments.out} would lose marks if graded from {arguments.source}. "
            "Name the source that it was set from, with --source."
        )
    before, variant = batch.marks.records(), batch.assignment.variant
    was_right = any(student.result.status == "graded" for student in before.students.values())
    if was_right and before.options.get("variant", "") not in ("", variant):
        raise CourseError(
            f"{arguments.out} was graded from another private copy than {arguments.source}. "
            "Name that copy with --source, or choose another --out."
        )
    options = _remembered(arguments) | {"variant": variant}
    jobs = arguments.jobs or cpu_count()
    students = batch.grade(arguments.submissions, jobs, options, arguments.student)
    results = [(old.result, students[key].result) for key, old in before.students.items()]
    if fell := sum(new.versions == old.versions and new.score < old.score for old, new in results):
        print(f"Students whose work is unchanged, and now earns less: {fell}.")
    _sum_up(batch, list(students.values()))


def _sum_up(batch: "Batch", students: list["Student"]) -> None:
    from companion.course.grading.batch import say
    from companion.course.grading.gradebook import problems
    from companion.course.grading.reading import ANOTHER_COPY
    from companion.course.grading.similar import COLUMNS, similar_pairs
    from companion.course.grading.tables import write_table

    for student in students:
        for problem in problems(student, student.row, batch.marks.outline):
            say(f"{student.row['student']}: {problem}")
    if names := [s.row["student"] for s in students if s.key in batch.passed_over]:
        say(f"Kept the later work of {', '.join(names)}. To go back to a notebook, use --student.")
    if batch.marks.csv_is_stale:
        raise CourseError(
            f"{batch.marks.gradebook} cannot be replaced. Close it in Excel and run this again: "
            "no grading is lost."
        )
    pairs, path = similar_pairs(batch.marks, students, batch.assignment), batch.out / "similar.csv"
    write_table(path, pairs, COLUMNS)
    if count := len({(pair["page"], pair["other_page"]) for pair in pairs}):
        say(f"Pairs with similar work: {count}. They are in {path}, and no mark is changed.")
    others = sum(student.result.status != "graded" for student in students)
    say(f"Wrote {batch.marks.gradebook}. Graded: {len(students) - others}. To look at: {others}.")
    if strays := sum(student.result.status == ANOTHER_COPY for student in students):
        say(f"Notebooks set from another copy of the assignment: {strays}. Check --source.")
