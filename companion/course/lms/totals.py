"""One table for the term, with a line for each student and a column for each marks folder."""

from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from companion.course.errors import CourseError
from companion.course.grading.gradebook import problems
from companion.course.grading.marks import Marks
from companion.course.grading.records import Student
from companion.course.grading.tables import Row
from companion.course.lms.roster import plain, same_id

CURE = "Add a column person to each gradebook, and put a lasting id in it."
UNSURE = f"Shares a name, or part of one, with someone. {CURE}"


class Person(NamedTuple):
    is_sure: bool  # that the work is one person's, and all of it
    ids: set[str]
    work: dict[int, Student]  # by folder


def term_totals(folders: list[Path], weights: list[float] | None = None) -> list[Row]:
    """Each folder is worth its weight, which by default is its own number of marks."""
    if len({folder.resolve() for folder in folders}) < len(folders):
        raise CourseError("A folder is named twice.")
    if weights and len(weights) != len(folders):
        raise CourseError(f"There are {len(folders)} folders, but {len(weights)} weights.")
    books = [Marks(folder) for folder in folders]
    names = [book.outline.name for book in books]
    if len(set(names)) < len(names):
        names = [f"{name} in {folder}" for name, folder in zip(names, folders, strict=True)]
    most = [book.outline.points + sum(book.outline.written.values()) for book in books]
    worth = weights or most
    people = _people([list(book.students().values()) for book in books])
    _require_joined(people, folders)
    rows = []
    for is_sure, ids, work in people:
        latest, totals = work[max(work)], {i: student.total for i, student in work.items()}
        row = {"student": latest.identity.name, "id": max(ids)}
        row |= {name: work[i].row["total"] if i in work else "" for i, name in enumerate(names)}
        waiting = [names[i] for i, total in totals.items() if total is None]
        missing = [name for i, name in enumerate(names) if i not in work]
        total = sum(worth[i] * (total or 0) / most[i] for i, total in totals.items())
        is_whole = is_sure and not waiting
        row["total"] = f"{round(total, 2):g}" if is_whole else ""
        row["max_total"] = f"{sum(worth):g}"
        row["percent"] = f"{round(100 * total / sum(worth), 2):g}" if is_whole else ""
        row["late"] = " ".join(names[i] for i, student in work.items() if _is_late(student))
        notes = [f"No total yet in {', '.join(waiting)}."] if waiting else []
        notes += [f"Handed in nothing for {', '.join(missing)}, which counts as 0."] * bool(missing)
        for i, student in work.items():
            notes += [f"{names[i]}: {p}" for p in problems(student, student.row, books[i].outline)]
        rows.append(row | {"note": " ".join(notes) if is_sure else UNSURE})
    return sorted(rows, key=lambda row: (plain(row["student"]), row["id"]))


def _is_late(student: Student) -> bool:
    """Blackboard and Brightspace give everyone's time of handing in, and no deadline."""
    return plain(student.row["late"]) not in ("", "no", plain(student.identity.time))


def _lasting_ids(students: list[Student]) -> list[str]:
    """Moodle's numbers, and Canvas's anonymous codes, change with each assignment."""
    are_passing = any(s.identity.lms in ("moodle", "canvas-anonymous") for s in students)
    ids = []
    for student in students:
        typed = next((text for name, text in student.row.items() if plain(name) == "person"), "")
        ids.append(typed.strip() or ("" if are_passing else student.row["id"]))
    return ids


def _people(classes: list[list[Student]]) -> list[Person]:
    entries = [
        (i, student, lasting)
        for i, students in enumerate(classes)
        for student, lasting in zip(students, _lasting_ids(students), strict=True)
    ]
    ids_of: dict[str, set[str]] = defaultdict(set)
    for _i, student, lasting in entries:
        ids_of[plain(student.identity.name)] |= {same_id(lasting)} - {""}

    def who(student: Student, lasting: str) -> tuple[str, ...]:
        """Work with no id goes by its name. More than one answer means that it could be either."""
        name, lasting = plain(student.identity.name), same_id(lasting)
        return (lasting,) if lasting else tuple(sorted(ids_of[name])) or (name,)

    doubtful: set[str] = set()
    for (_i, ids), count in Counter((i, who(s, lasting)) for i, s, lasting in entries).items():
        doubtful |= set(ids) if count > 1 or len(ids) > 1 else set()
    people: dict[object, Person] = {}
    for i, student, lasting in entries:
        is_sure = doubtful.isdisjoint(who(student, lasting))
        key = who(student, lasting) if is_sure else (i, student.key)
        person = people.setdefault(key, Person(is_sure, set(), {}))
        person.ids.add(lasting)
        person.work[i] = student
    return [
        person._replace(is_sure=False)
        if any(_may_be_renamed(person, other) for other in people.values())
        else person
        for person in people.values()
    ]


def _may_be_renamed(one: Person, other: Person) -> bool:
    """Whether these could be one student: never in the same folder, and no ids tell them apart."""
    if one.work.keys() & other.work.keys() or (any(one.ids) and any(other.ids)):
        return False
    names = [" ".join(s.identity.name for s in person.work.values()) for person in (one, other)]
    return not set(plain(names[0]).split()).isdisjoint(plain(names[1]).split())


def _require_joined(people: list[Person], folders: list[Path]) -> None:
    """Two systems name one student differently, who would then get a 0 under each name."""
    for i, j in combinations(range(len(folders)), 2):
        one, other = ([p.work[k].identity.lms for p in people if k in p.work] for k in (i, j))
        both = sum(i in person.work and j in person.work for person in people)
        if set(one) & set(other) <= {"typed"} and 2 * both < min(len(one), len(other)):
            raise CourseError(
                f"{folders[i]} and {folders[j]} name their students in different ways, and only "
                f"{both} are found in both. {CURE}"
            )
