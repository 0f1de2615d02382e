"""Find each student's files in a folder or a zip. Nothing is unpacked, and nothing is changed."""

import io
import os
import re
import stat
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO

from companion.course.errors import CourseError
from companion.course.grading.identity import Identity, escapes, identify, is_lms_name, is_nameless

MAX_ARCHIVE_BYTES = 2 * 1024**3
MAX_INNER_BYTES = 100 * 1024**2  # of one student's zip, which is read into memory
MAX_DEPTH = 3  # of zips within zips
MAX_FILES = 50_000
NAME_IS_UTF8 = 0x800  # a flag of a zip's member


@dataclass(frozen=True)
class File:
    name: str  # its path within the download. A zip inside it counts as a folder.
    open: Callable[[], IO[bytes]]
    unsafe: bool = False  # a link, a device, or a path that leads elsewhere

    @property
    def is_notebook(self) -> bool:
        return self.name.lower().endswith(".ipynb")


@dataclass(frozen=True)
class Submission:
    identity: Identity
    files: list[File]
    overrules: bool = False  # the instructor chose this work, so it counts even if it is older


@contextmanager
def open_submissions(
    source: Path, out: Path, owner: Identity | None = None
) -> Iterator[list[Submission]]:
    """The submissions in a folder, a zip or one notebook. The folder `out` is never searched."""
    is_notebook = source.suffix.lower() == ".ipynb" and source.is_file()
    if owner and not is_notebook:
        raise CourseError(f"--student needs one notebook, and {source} is not one.")
    with ExitStack() as stack:
        if source.is_dir():
            files = _open_zips(_folder_files(source, out.resolve()))
        elif is_notebook:
            if is_nameless(source.stem) and not owner:
                raise CourseError(
                    f"Whose is {source}? Name it after the student, as in ana.ipynb. "
                    "If they have a row already, give its id with --student."
                )
            files = [File(_decode(os.fsencode(source.name)), partial(_open_file, source))]
        else:
            archive = stack.enter_context(_open_archive(source))
            files = _unwrap(_open_zips(_zip_files(archive, lambda: archive)), source.stem)
        if not files:
            raise CourseError(f"There are no submissions in {source}.")
        yield [Submission(owner, files, overrules=True)] if owner else _by_student(files)


def _decode(name: bytes) -> str:
    """A name is read alike in any locale. Windows zips it in GBK or CP437, and does not say so."""
    with suppress(UnicodeDecodeError):
        return unicodedata.normalize("NFC", name.decode())
    if re.search(rb"[\xb0-\xf7][\xa1-\xfe]", name):  # a common character, or else box drawings
        with suppress(UnicodeDecodeError):
            return name.decode("gbk")
    return name.decode("cp437")


def _is_clutter(name: str) -> bool:
    hidden = name.startswith(".") and name not in (".", "..")
    return hidden or name in ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")


def _folder_files(root: Path, out: Path) -> Iterator[File]:
    folders = [root]
    while folders:
        for path in folders.pop().iterdir():
            if _is_clutter(path.name) or path.resolve() == out:
                continue
            mode = path.lstat().st_mode
            if stat.S_ISDIR(mode):
                folders.append(path)
            else:
                name = "/".join(_decode(os.fsencode(p)) for p in path.relative_to(root).parts)
                yield File(name, partial(_open_file, path), unsafe=not stat.S_ISREG(mode))


def _open_file(path: Path) -> IO[bytes]:
    return path.open("rb")


def _open_archive(source: Path) -> zipfile.ZipFile:
    if source.stat().st_size > MAX_ARCHIVE_BYTES:
        raise CourseError(f"{source} is too large: the limit is {MAX_ARCHIVE_BYTES >> 30} GB.")
    try:
        return zipfile.ZipFile(source)
    except (zipfile.BadZipFile, UnicodeDecodeError) as error:
        raise CourseError(
            f"{source} is neither a folder, a notebook nor a readable zip."
        ) from error


def _zip_files(archive: zipfile.ZipFile, reopen: Callable[[], zipfile.ZipFile]) -> Iterator[File]:
    for member in archive.infolist():
        encoding = "utf-8" if member.flag_bits & NAME_IS_UTF8 else "cp437"  # as zipfile read it
        name = _decode(member.orig_filename.encode(encoding))
        path = PureWindowsPath(name)
        is_file = path.parts and not name.endswith(("/", "\\"))
        if escapes(name) or (is_file and not any(map(_is_clutter, path.parts))):
            unsafe = escapes(name) or stat.S_ISLNK(member.external_attr >> 16)
            yield File(path.as_posix(), partial(_open_member, reopen, member), unsafe)


def _open_member(reopen: Callable[[], zipfile.ZipFile], member: zipfile.ZipInfo) -> IO[bytes]:
    # Python cannot unpack the other methods a little at a time, so one could fill the memory.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise OSError("it is compressed by an unusual method. Unzip the archive first")
    return reopen().open(member)


def _read_zip(file: File) -> zipfile.ZipFile:
    with file.open() as stream:  # one that is cut short here has no index, and is refused
        return zipfile.ZipFile(io.BytesIO(stream.read(MAX_INNER_BYTES)))


def _open_zips(files: Iterable[File]) -> list[File]:
    """The files, with each readable zip among them replaced by what it holds."""
    found, queue, unpacked = [], [(file, 0) for file in files], 0
    for file, depth in queue:
        if len(queue) > MAX_FILES or unpacked > MAX_ARCHIVE_BYTES:
            limits = f"{MAX_FILES:,} files and {MAX_ARCHIVE_BYTES >> 30} GB of zips"
            raise CourseError(f"The submissions are too many: the limits are {limits}.")
        inner = []
        if file.name.lower().endswith(".zip") and not file.unsafe and depth < MAX_DEPTH:
            with suppress(Exception):  # a damaged zip can raise almost anything
                archive = _read_zip(file)
                unpacked += sum(member.compress_size for member in archive.infolist())
                members = _zip_files(archive, partial(_read_zip, file))
                inner = [member for member in members if not escapes(member.name)]
        queue += [(replace(f, name=f"{file.name[:-4]}/{f.name}"), depth + 1) for f in inner]
        if not inner:
            found.append(file)
    return found


def _unwrap(files: list[File], zip_name: str) -> list[File]:
    """Zipping a folder puts everything inside one folder, which is not a student."""
    paths = [PurePosixPath(file.name) for file in files if file.is_notebook and not file.unsafe]
    tops = {path.parts[0] for path in paths}
    if len(tops) != 1 or is_lms_name(top := tops.pop()) or (len(paths) < 2 and top != zip_name):
        return files
    if all(is_nameless(path.stem) and len(path.parts) == 2 for path in paths):
        return files
    return [replace(file, name=file.name.removeprefix(f"{top}/")) for file in files]


def _by_student(files: list[File]) -> list[Submission]:
    owners = identify([file.name for file in files])
    if any(owner.lms == "brightspace" for owner in owners.values()):
        files = [file for file in files if file.name != "index.html"]  # its table of contents
    groups = defaultdict(list)
    for file in sorted(files, key=lambda file: file.name):
        groups[owners[file.name].account].append(file)
    submissions = []
    for group in groups.values():
        # Where the download holds every attempt, the last one with a notebook counts.
        last = max(group, key=lambda file: (file.is_notebook, owners[file.name].time))
        attempt = [file for file in group if owners[file.name].time == owners[last.name].time]
        submissions.append(Submission(owners[last.name], attempt))
    return sorted(submissions, key=lambda found: (found.identity.name, found.identity.id))
