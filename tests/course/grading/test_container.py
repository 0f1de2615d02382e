"""What `grade --container` asks of an engine. A stand-in answers, since no image can be pulled."""

import csv
import subprocess
from pathlib import Path, PureWindowsPath

import pytest
from filelock import FileLock, Timeout

from companion.course.cli import main
from companion.course.grading import container


class Engine:
    def __init__(self):
        self.is_running, self.images, self.started = True, {}, None

    def run(self, command, **options):
        succeeds = self.is_running
        if command[1] == "image":
            succeeds = command[-1] in self.images
        elif command[1] == "build":
            tag, context = command[2].removeprefix("--tag="), Path(command[-1])
            assert tag not in self.images
            self.images[tag] = {path.name for path in context.iterdir()}
            self.requirements = (context / "requirements.txt").read_text()
        elif command[1] == "run":
            self.started = command
        return subprocess.CompletedProcess(command, int(not succeeds), b"", "no socket")


@pytest.fixture
def engine(monkeypatch):
    engine = Engine()
    monkeypatch.setattr(container, "subprocess", engine)
    monkeypatch.setattr(container.shutil, "which", lambda name: name == "docker")
    return engine


def test_the_container_gets_three_folders_no_network_and_a_working_command(
    room, engine, no_running
):
    room.inbox = room.folder / "class 1, late"
    room.hand_in("ana.ipynb")
    for _ in range(2):
        options = ["--source", room.source.parent, "--lang", "zh", "--no-sandbox", "--container"]
        assert room.command(*options) == 0
    [(image, files)] = engine.images.items()
    assert files == {"package", "Containerfile", "requirements.txt"}
    assert "nbgrader==" in engine.requirements and "jupyter-book" not in engine.requirements
    command = engine.started
    assert "--network=none" in command and "--privileged" not in command
    mounts = csv.reader(word[8:] for word in command if word.startswith("--mount="))
    assert {fields[1]: "readonly" in fields for fields in mounts} == {
        f"source={room.source.parent}": True,
        f"source={room.inbox}": True,
        f"source={room.out}": False,
    }
    assert main(command[command.index(image) + 1 :]) == 0
    assert room.rows()["ana"]["score"] == "7" and 'lang="zh"' in room.page("ana")


def test_the_folder_is_locked_from_outside_while_the_container_grades(
    room, engine, no_running, monkeypatch
):
    def run(command, **options):
        if command[1] == "run":
            with pytest.raises(Timeout):
                FileLock(room.out / ".lock").acquire(timeout=0)
            [setting] = [word[6:] for word in command if word.startswith("--env=")]
            monkeypatch.setenv(*setting.split("="))
            assert main(command[command.index("assignments") :]) == 0
        return Engine.run(engine, command, **options)

    engine.run = run
    room.hand_in("ana.ipynb")
    assert room.command("--source", room.source.parent, "--no-sandbox", "--container") == 0
    assert room.rows()["ana"]["score"] == "7"


def test_an_engine_that_is_absent_or_stopped_is_named(room, engine, capsys):
    room.hand_in("ana.ipynb")
    engine.is_running = False
    for name, message in [("podman", "podman, which is not"), ("docker", "docker is not running")]:
        assert room.command("--source", room.source.parent, "--engine", name) == 1
        assert message in capsys.readouterr().err and not room.out.exists()


def test_a_windows_path_has_a_place_inside():
    assert container.inside(PureWindowsPath(r"C:\Users\李\marks")) == "/C/Users/李/marks"
