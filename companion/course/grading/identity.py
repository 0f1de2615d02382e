"""Who handed in a file, read from the name that the LMS gave it."""

import hashlib
import os
import re
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import PurePosixPath, PureWindowsPath

MOODLE = re.compile(r"(.+?)(?:_(\d+))?_assignsubmission_")
BLACKBOARD = re.compile(r"(.+_.+?)_attempt_(\d{4}(?:-\d\d){5})")
BRIGHTSPACE = re.compile(r"(\d+)-\d+ - (.+?) - (.+?)(?: - |$)")
ANONYMOUS = re.compile(r"(LATE_)?anon_([A-Za-z0-9]+)_(?:(\d+)_|text\.html|link\.html)")
CANVAS = [
    re.compile(rf"(?P<name>{name})(?P<late>{late})_(?P<id>[1-9]\d*)_{rest}")
    for name, late, rest in [
        (".+?", "_LATE|_late|", r"(?P<file>)(text|link)\.html$"),
        (".+?", "_LATE|_late", r"(?P<file>\d+)_."),
        (r"\D+?_\d\d?", "", r"(?<=\d{4}_)(?P<file>\d{5,})_."),  # a group, such as team_1
        (".+?", "", r"(?P<file>\d+)_."),
    ]
] + [re.compile(r"(?P<name>\D+)(?P<late>)(?P<id>\d+)_question_\d+_(?P<file>\d+)_.")]
COURSEWORK = re.compile(
    r"(?i)(hw|homework|lab|assignment|pset|quiz|exercise|project|capstone|untitled|作业|实验)"
    r"([\W\d_一二三四五六]|final|copy)*"
)


@dataclass(frozen=True)
class Identity:
    name: str
    lms: str = ""
    id: str = ""  # the LMS's own or, without an LMS, a student number found in the name
    late: bool = False
    time: str = ""
    file_id: str = ""  # Canvas takes feedback back only under this number
    prefix: str = ""  # Blackboard's ASSIGNMENT_USERNAME, which cannot be split with certainty

    @property
    def key(self) -> str:
        """Plain letters and digits, which no spreadsheet will reformat."""
        text = self.prefix or f"{self.name}/{self.id if self.lms else ''}"
        return hashlib.sha256(text.encode()).hexdigest()[:12]

    @property
    def account(self) -> tuple[str, str]:
        """What stays the same for one student, even if the LMS changes their name."""
        return (self.lms, self.prefix or self.id) if self.lms and self.id else ("", self.name)

    @property
    def order(self) -> str:
        """Text that sorts a student's attempts. Canvas numbers each afresh, even an old file."""
        return self.time or (self.file_id and self.file_id.zfill(20))


def identify(names: list[str]) -> dict[str, Identity]:
    """The owner of each path. The paths are read together, since one alone can mislead."""
    found = {name: owner for name in names if (owner := _from_lms(name))}
    for name in _only_like_canvas(found):
        del found[name]
    found |= _with_usernames(found)
    return found | _from_plain_names([name for name in names if name not in found])


def is_lms_name(part: str) -> bool:
    return _from_part(part) is not None


def is_nameless(stem: str) -> bool:
    """Whether this names the work, like `lab1 (2)`, and not a student."""
    return bool(COURSEWORK.fullmatch(stem))


def escapes(name: str) -> bool:
    path = PureWindowsPath(name)  # which understands both kinds of slash
    return bool(path.anchor) or ".." in path.parts


def _from_lms(name: str) -> Identity | None:
    owners = [owner for part in name.split("/") if (owner := _from_part(part))]
    owners.sort(key=lambda owner: owner.lms == "canvas")  # its pattern is the easiest to mimic
    return owners[0] if owners and not escapes(name) else None


def _from_part(part: str) -> Identity | None:
    if found := MOODLE.match(part):
        return Identity(found[1], "moodle", found[2] or "")
    if found := BLACKBOARD.match(part):
        time = _time(found[2], "%Y-%m-%d-%H-%M-%S")
        return Identity("", "blackboard", time=time, prefix=found[1])
    if found := BRIGHTSPACE.match(part):
        when = re.sub(r"(\d\d [AP]M)", r":\1", found[3])  # or 105 PM would be read as 10:05
        time = _time(when, "%b %d, %Y %I:%M %p") or _time(when, "%B %d, %Y %I:%M %p")
        return Identity(found[2], "brightspace", found[1], time=time)
    if found := ANONYMOUS.match(part):
        late, user, file_id = found.groups("")
        return Identity(f"anon_{user}", "canvas-anonymous", user, bool(late), file_id=file_id)
    if found := next(filter(None, (pattern.match(part) for pattern in CANVAS)), None):
        name, late, user, file_id = found.group("name", "late", "id", "file")
        # In ml_1_20231234_zhang, the numbers are too unlike in size to be Canvas's.
        if late or not (is_nameless(name) or (len(user) == 1 and len(file_id) > 6)):
            return Identity(name, "canvas", user, bool(late), file_id=file_id)
    return None


def _only_like_canvas(found: dict[str, Identity]) -> list[str]:
    """The paths that fit Canvas's pattern, but that Canvas could not have named together."""
    canvas = {path: owner for path, owner in found.items() if owner.lms == "canvas"}
    users, names, places = defaultdict(set), defaultdict(set), defaultdict(set)
    notebooks: Counter[str] = Counter()
    folders = {}
    for path, owner in canvas.items():
        parts = path.split("/")
        depth = next(i for i, part in enumerate(parts) if _from_part(part) == owner)
        folders[path] = folder = tuple(parts[:depth])
        users[folder].add(owner.id)
        names[owner.id].add(owner.name)
        places[owner.id, owner.file_id].add(tuple(parts[: depth + 1]))
        notebooks[owner.id] += parts[depth].lower().endswith(".ipynb")

    def is_doubtful(path: str, owner: Identity) -> bool:
        if len(names[owner.id]) > 1 and len(users[folders[path]]) < len(names[owner.id]):
            return True  # everybody has put the same number after their name
        if len(users[folders[path]]) > 1 or owner.late or not owner.file_id:
            return False
        is_date = bool(folders[path]) and min(len(owner.id), len(owner.file_id)) < 5
        is_shared = len(places[owner.id, owner.file_id]) > 1
        is_course_code = notebooks[owner.id] > (1 if len(owner.id) < 5 < len(owner.file_id) else 9)
        return is_date or is_shared or is_course_code

    return [path for path, owner in canvas.items() if is_doubtful(path, owner)]


def _with_usernames(found: dict[str, Identity]) -> dict[str, Identity]:
    """On Blackboard, the assignment's name is the start that all the files share."""
    prefixes = [owner.prefix for owner in found.values() if owner.prefix]
    start = os.path.commonprefix(prefixes).rfind("_") + 1  # noqa: RUF071 (not paths)
    return {
        path: replace(owner, name=owner.prefix[start:], id=owner.prefix[start:])
        for path, owner in found.items()
        if owner.prefix
    }


def _from_plain_names(paths: list[str]) -> dict[str, Identity]:
    """The student is the folder, or else the file's stem."""
    names = {
        path: path.partition("/")[0] if "/" in path else PurePosixPath(path).stem for path in paths
    }
    names |= {path: path for path in paths if escapes(path)}  # it may not speak for any student
    known = set(names.values())
    for path, name in names.items():  # a browser saves a second "ana.ipynb" as "ana (1).ipynb"
        if (original := re.sub(r" ?\(\d+\)$", "", name)) in known and not is_nameless(original):
            names[path] = original
    numbers = {name: max(re.findall(r"\d{5,}", name), key=len, default="") for name in known}
    owners = Counter(numbers[name] for name in set(names.values()))  # a shared one is a date
    return {
        path: Identity(name, id=numbers[name] if owners[numbers[name]] == 1 else "")
        for path, name in names.items()
    }


def _time(text: str, layout: str) -> str:
    with suppress(ValueError):
        return str(datetime.strptime(text, layout))
    return ""
