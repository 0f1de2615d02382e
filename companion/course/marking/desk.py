"""What the marking page reads from a marks folder, and the changes that it makes there."""

import html
import string
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

from companion.course.errors import CourseError
from companion.course.grading.gradebook import written_marks
from companion.course.grading.marks import Marks
from companion.course.grading.outline import Item, Part
from companion.course.grading.records import Records, Student
from companion.course.grading.rubric import letters, rubric
from companion.course.grading.tables import number
from companion.course.rendering.cells import by_question, render_cells
from companion.course.rendering.markdown import render_markdown
from companion.teaching.language import _

Json = dict[str, Any]
CELLS = ("written", "rubric", "comment")  # the columns of one question, each followed by its name


class Desk:
    def __init__(self, folder: Path) -> None:
        self.marks = Marks(folder)
        if not self.marks.outline.written:
            raise CourseError(f"{self.marks.outline.name} has no written questions.")
        self._lock = threading.Lock()
        self._read_at, self._records = self.stamp(), self.marks.records()
        self._old_pages: set[str] = set()

    def stamp(self) -> str:
        """This changes whenever anything writes to the records or the CSV."""
        paths = (self.marks.folder / "records.json", self.marks.gradebook)
        stats = [path.stat() for path in paths if path.exists()]
        return "-".join(f"{stat.st_mtime_ns}.{stat.st_size}" for stat in stats)

    def state(self, question: str, show_names: bool) -> Json:
        """One question across the class. The order of the keys is nobody's alphabet."""
        with self._lock:
            if (stamp := self.stamp()) != self._read_at:
                self._read_at, self._records = stamp, self.marks.records()
            records = self._records
        outline, part = records.outline, self._part(question)
        students = [student for _key, student in sorted(records.students.items()) if student.files]
        done = Counter(name for s in students for name in written_marks(s.row, outline))
        return {
            "stamp": stamp,
            "question": part.name,
            "points": part.points,
            "questions": [
                {"name": p.name, "title": p.title, "marked": done[p.name]}
                for p in outline.parts
                if p.is_written
            ],
            "texts": {
                k: render_markdown(vars(part)[k]) for k in ("wording", "guide", "model_answer")
            },
            "items": {
                letter: item | {"html": render_markdown(item["text"])}
                for letter, item in sorted(rubric(outline, part).items())
            },
            "students": [self._summary(student, part, show_names) for student in students],
            "warning": _("Saved. The gradebook will catch up when Excel lets it go.")
            * self.marks.csv_is_stale,
        }

    def _summary(self, student: Student, part: Part, show_names: bool) -> Json:
        column = f"written_{part.name}"
        mark = written_marks(student.row, self._records.outline).get(part.name)
        notes = []
        if column in student.typed and mark is None:
            notes.append(_("The gradebook's entry is not a mark for this question."))
        own = [f"{cell}_{part.name}" for cell in CELLS]
        if old := [text for name, text in student.set_aside if name in own]:
            notes.append(
                _("An earlier version of this answer had: {old}").format(old="; ".join(old))
            )
        return {
            "key": student.key,
            "name": student.row["student"] * show_names,
            "version": student.version(column),
            "work": student.result.inputs,
            "mark": mark,
            "note": " ".join(notes),
            "cells": {cell: student.typed.get(f"{cell}_{part.name}", "") for cell in CELLS},
        }

    def answer(self, key: str, question: str) -> str:
        """A student's answer to this question or, with no question, all their work, as HTML."""
        student, outline = self._records.students[key], self._records.outline
        if not (notebook := self.marks.notebook(student)).cells:
            note = _("No notebook could be read ({status}). Open the file that was handed in.")
            return _notice(note.format(status=student.result.status))
        work = by_question(notebook, outline)
        if question:
            return render_cells(work[question]) or _notice(_("No answer."))
        titles = {part.name: f"<h3>{html.escape(part.title)}</h3>" for part in outline.parts}
        return "".join(titles.get(name, "") + render_cells(cells) for name, cells in work.items())

    def act(self, actions: list[Json]) -> None:
        """Save these actions, all or none."""
        with self._lock:
            with self.marks.changing() as records:
                before = {key: student.row for key, student in records.students.items()}
                for action in actions:
                    part = self._part(action["question"])
                    records.outline.rubrics[part.name] = rubric(records.outline, part)
                    if "key" in action:
                        _set_cells(records.students[action["key"]], part, action)
                    else:
                        self._old_pages |= _set_item(records, part, action)
            self._records, self._read_at = records, ""
            self._old_pages |= {k for k, s in records.students.items() if s.row != before[k]}

    def keep_pages_fresh(self) -> None:
        """Rewrite feedback pages, for ever, a little behind the marker: nobody waits for these."""
        while True:
            time.sleep(5)
            with self._lock:
                keys, self._old_pages = self._old_pages, set()
            if keys:
                with suppress(CourseError, OSError):  # the page reports it, and the end mends it
                    self.marks.refresh(keys)

    def _part(self, name: str) -> Part:
        parts = [part for part in self._records.outline.parts if part.is_written]
        return {part.name: part for part in parts}[name] if name else parts[0]


def _notice(text: str) -> str:
    return f"<p><mark>{html.escape(text)}</mark></p>"


def _set_cells(student: Student, part: Part, action: Json) -> None:
    """The version is that of the answer which the marker saw, even if another has come since."""
    for cell, text in action["cells"].items():
        if cell not in CELLS:
            raise KeyError(cell)
        student.decide(f"{cell}_{part.name}", text.strip(), str(action["version"]))


def _set_item(records: Records, part: Part, action: Json) -> set[str]:
    """Add an item, change it or, given no text, remove it. Return the keys of those who have it."""
    items = records.outline.rubrics[part.name]
    free = [letter for letter in string.ascii_lowercase if letter not in items]
    letter, text = action["letter"] or "".join(free[:1]), action["text"].strip()
    if letter not in {*items, *free}:
        raise ValueError(_("Every letter is in use."))
    cost = number(action["cost"]) if action["cost"].strip() else None
    if cost is not None and not 0 <= cost <= part.points:
        raise ValueError(_("Type a number from 0 to {points}.").format(points=f"{part.points:g}"))
    holders = {
        key
        for key, student in records.students.items()
        if letter in letters(" ".join(student.decisions.get(f"rubric_{part.name}", {}).values()))
    }
    if text:
        items[letter] = Item(text=text, cost=cost)
    elif holders:
        raise ValueError(_("Some answers have this item, so it needs a text."))
    else:
        items.pop(letter, None)
    return holders
