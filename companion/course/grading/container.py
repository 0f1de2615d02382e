"""Run `grade` under Docker or Podman. Inside, bubblewrap still keeps each student's code apart."""

import argparse
import csv
import hashlib
import io
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from importlib import metadata
from pathlib import Path, PurePath

from packaging.requirements import Requirement

from companion.course.errors import CourseError
from companion.course.folders import write_atomically
from companion.course.grading.marks import LOCK_VARIABLE, folder_lock
from companion.course.grading.sandbox import HERE, PACKAGE

ENGINES = ("podman", "docker")
# An engine's own filters forbid the namespaces that bubblewrap makes. Students' code runs under
# stricter ones, so only the grader is freed by this.
SECURITY = ("seccomp=unconfined", "apparmor=unconfined", "label=disable", "no-new-privileges")


def grade_in_container(arguments: argparse.Namespace, source_is_guess: bool) -> int:
    for path in (arguments.source, arguments.submissions):
        if not path.exists():
            raise CourseError(f"There is no {path}.")
    engine = _working_engine([arguments.engine] if arguments.engine else list(ENGINES))
    image = _image(engine)
    arguments.out.mkdir(parents=True, exist_ok=True)
    command = [engine, "run", "--rm", "--network=none", *_user(engine)]
    command += [f"--security-opt={option}" for option in SECURITY]
    shared = {arguments.source.resolve(): True, arguments.submissions.resolve(): True}
    for path, is_read_only in (shared | {arguments.out.resolve(): False}).items():
        command.append(f"--mount={_mount(path, is_read_only)}")
    source = inside(arguments.source.resolve())
    options = [f"--out={inside(arguments.out.resolve())}"]
    options += [f"--{name}={vars(arguments)[name]}" for name in ("lang", "timeout", "memory")]
    options += [f"--jobs={arguments.jobs}"] * bool(arguments.jobs)
    options += [f"--student={arguments.student}"] * bool(arguments.student)
    options += ["--no-sandbox"] * arguments.no_sandbox
    options += [f"--source={source}", *["--source-is-guess"] * source_is_guess]
    submissions = inside(arguments.submissions.resolve())
    grade = ["assignments", "grade", arguments.name, submissions, *options]
    # A lock may not reach into a virtual machine, so it is held out here for the whole run.
    command.append(f"--env={LOCK_VARIABLE}=.lock-inside")
    with folder_lock(arguments.out):
        return subprocess.run([*command, image, *grade]).returncode


def inside(path: PurePath) -> str:
    """A path keeps its name in the container, so that messages and records hold outside it."""
    return "/" + path.as_posix().replace(path.drive, path.drive.rstrip(":"), 1).lstrip("/")


def _mount(path: Path, is_read_only: bool) -> str:
    fields = ["type=bind", f"source={path}", f"target={inside(path)}", *["readonly"] * is_read_only]
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(fields)  # a folder's name may hold a comma
    return line.getvalue()


def _working_engine(engines: list[str]) -> str:
    problem = f"--container needs {' or '.join(engines)}, which is not installed."
    for engine in filter(shutil.which, engines):
        trial = subprocess.run([engine, "info"], capture_output=True, text=True, errors="replace")
        if trial.returncode == 0:
            return engine
        problem = f"{engine} is not running. Start it and try again. It said: {trial.stderr}"
    raise CourseError(problem.strip())


def _user(engine: str) -> list[str]:
    """Run as the instructor, so that the files written are theirs."""
    if sys.platform == "win32":
        return ["--user=1000:1000"]
    user = [f"--user={os.getuid()}:{os.getgid()}"]
    if engine == "podman":
        return user + ["--userns=keep-id"] * bool(os.getuid())
    options = subprocess.run([engine, "info", "--format={{.SecurityOptions}}"], capture_output=True)
    return [] if b"rootless" in options.stdout else user  # there, root stands for the instructor


def _image(engine: str) -> str:
    """The image of this very package and its libraries, which is built if it is not there."""
    python = "{}.{}".format(*sys.version_info)
    with tempfile.TemporaryDirectory() as name:
        context = Path(name)
        unneeded = shutil.ignore_patterns("__pycache__", "_sources", "node_modules")
        shutil.copytree(PACKAGE, context / "package" / "companion", ignore=unneeded)
        about = f"Metadata-Version: 2.1\nName: companion\nVersion: {metadata.version('companion')}"
        write_atomically(context / "package" / "companion.dist-info" / "METADATA", about)
        write_atomically(context / "requirements.txt", "\n".join(_requirements()))
        recipe = shutil.copy(HERE / "Containerfile", context)
        contents = hashlib.sha256(python.encode())
        for path in sorted(filter(Path.is_file, context.rglob("*"))):
            contents.update(path.read_bytes())
        image = f"localhost/companion-grader:{contents.hexdigest()[:12]}"
        if subprocess.run([engine, "image", "inspect", image], capture_output=True).returncode:
            print("Building the image. The first time, this takes some minutes.", flush=True)
            options = [f"--tag={image}", f"--file={recipe}", f"--build-arg=PYTHON={python}"]
            if subprocess.run([engine, "build", *options, name]).returncode:
                raise CourseError("The image could not be built. That needs the network, once.")
    return image


def _requirements() -> list[str]:
    """What grading needs, in the versions that are installed here."""
    lines = []
    for need in map(Requirement, metadata.requires("companion") or []):
        if not need.marker or need.marker.evaluate({"extra": "teach"}):
            versions = str(need.specifier)
            with suppress(metadata.PackageNotFoundError):
                versions = f"=={metadata.version(need.name)}"
            lines.append(need.name + versions)
    return sorted(set(lines))
