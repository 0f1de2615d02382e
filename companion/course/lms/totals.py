"""One table for the term, with a line for each student and a column for each marks folder."""

from collections import Counter, defaultdict
from pathlib import Path

from companion.course.errors import CourseError
from companion.course.grading.marks import Marks
from companion.course.grading.records import Student
from companion.course.grading.tables import Row
from companion.course.lms.roster import plain, same_id

UNSURE = (
    "Shares a name with someone. Add a column person to each gradebook, and put a lasting id in it."
)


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
    rows = []
    for is_sure, work in _people([list(book.students().values()) for book in books]):
        latest, totals = work[max(work)], {i: student.total for i, student in work.items()}
        row = {"student": latest.identity.name, "id": max(map(_lasting_id, work.values()))}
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
        rows.append(row | {"note": " ".join(notes) if is_sure else UNSURE})
    return sorted(rows, key=lambda row: (plain(row["student"]), row["id"]))


def _is_late(student: Student) -> bool:
    """Blackboard and Brightspace give everyone's time of handing in, and no deadline."""
    return plain(student.row["late"]) not in ("", "no", plain(student.identity.time))


def _lasting_id(student: Student) -> str:
    """Moodle's numbers, and Canvas's anonymous codes, change with each assignment."""
    typed = next((text for name, text in student.row.items() if plain(name) == "person"), "")
    is_passing = student.identity.lms in ("moodle", "canvas-anonymous")
    return typed.strip() or ("" if is_passing else student.row["id"])


def _people(classes: list[list[Student]]) -> list[tuple[bool, dict[int, Student]]]:
    """Each person's work by folder, and whether it is certain to be one person's, and all of it."""
    ids_of: dict[str, set[str]] = defaultdict(set)
    for student in (student for students in classes for student in students):
        if lasting := same_id(_lasting_id(student)):
            ids_of[plain(student.identity.name)].add(lasting)

    def who(student: Student) -> tuple[str, ...]:
        """Work with no id goes by its name. More than one answer means that it could be either."""
        name, lasting = plain(student.identity.name), same_id(_lasting_id(student))
        return (lasting,) if lasting else tuple(sorted(ids_of[name])) or (name,)

    doubtful: set[str] = set()
    for students in classes:
        for ids, count in Counter(map(who, students)).items():
            doubtful |= set(ids) if count > 1 or len(ids) > 1 else set()
    people: dict[object, tuple[bool, dict[int, Student]]] = {}
    for i, students in enumerate(classes):
        for student in students:
            is_sure = doubtful.isdisjoint(who(student))
            key = who(student) if is_sure else (i, student.key)
            people.setdefault(key, (is_sure, {}))[1][i] = student
    return list(people.values())
