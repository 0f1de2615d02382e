"""The marking page in Chromium, on real assignments whose code is not run."""

import base64
import json
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from companion.course.assignments.notebooks import solved_notebook
from companion.course.assignments.source import read_source
from companion.course.grading.marks import Marks
from companion.course.grading.outline import outline
from companion.course.grading.rubric import rubric
from companion.course.marking.desk import Desk
from companion.course.marking.server import serving

pytestmark = pytest.mark.usefixtures("no_running")
expect.set_options(timeout=60_000)
SOURCES = Path(__file__).parents[3] / "assignments"
NAMES = ["ana", "bo", "cy"]
GUIDE = "\n\n*Marking: one mark each for (a) the range; (b) the limit of $f(x)$; (c) the log.*\n"
PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="top.ran=1"/>'
fetch = build_opener(ProxyHandler({})).open


@pytest.fixture
def quiz(room):
    source = room.folder / "quiz.md"
    source.write_text(room.source.read_text(encoding="utf-8").rstrip() + GUIDE, encoding="utf-8")
    room.assignment = read_source(source)
    for i, name in enumerate(NAMES):
        room.hand_in(f"{name}.ipynb", room.notebook(why=f"Reason {i}"))
    room.grade()
    return room


@pytest.fixture
def open_page(browser):
    problems = []
    with ExitStack() as stack:

        def open_page(room):
            address, once = stack.enter_context(serving(Desk(room.out)))
            tab = stack.enter_context(browser.new_page())
            own = (address, once)
            tab.route(lambda url: not url.startswith(own), lambda route: route.abort())
            tab.on("request", lambda r: r.url.startswith(own) or problems.append(r.url))
            tab.on("pageerror", problems.append)
            tab.goto(once)
            assert tab.request.get(once).status == 403
            press(tab)
            return tab

        yield open_page
    assert problems == []


def press(tab, *keys):
    """Press each key once an answer is shown, and wait until all is saved."""
    for key in keys:
        tab.wait_for_selector("#answer[aria-busy=false]")
        tab.keyboard.press(key)
    tab.wait_for_selector("#answer[aria-busy=false]")
    expect(tab.locator("#status")).to_have_text("Saved")


@contextmanager
def slow_disk(tab):
    """Nothing that the page sends gets an answer until the block ends."""
    tab.evaluate("window.fetch = ((f) => (...a) => window.held.then(() => f(...a)))(fetch); 0")
    tab.evaluate("window.held = new Promise((go) => window.go = go); 0")
    yield
    tab.evaluate("go()")


def who(tab):
    return NAMES[int(tab.inner_text("#answer").split()[1])]


def test_two_keys_an_answer_and_an_item_that_changes_its_value(quiz, open_page):
    tab, order = open_page(quiz), []
    assert "never zero" in tab.inner_text("#wording") and "the range" in tab.inner_text("#guide")
    for key in "a3a":
        order.append(who(tab))
        press(tab, key, "Enter")
    expect(tab.locator("#finished")).to_be_visible()
    assert [quiz.rows()[name]["total"] for name in order] == ["9", "10", "9"]

    tab.locator("#items .edit").first.click()
    tab.fill("#cost", "0,5")
    tab.keyboard.press("Enter")
    expect(tab.locator("#mark")).to_have_value("2.5")
    rows = quiz.grade()  # which keeps the rubric
    assert [rows[name]["total"] for name in order] == ["9.5", "10", "9.5"]
    assert "Missing: the range (−0.5)" in quiz.page(order[0])
    assert "Missing" not in quiz.page(order[1])


def test_comments_halves_and_undoing(quiz, open_page):
    tab = open_page(quiz)
    name = who(tab)
    press(tab, "+", *"=Neat", "Enter", "d", "/", *"a 2", "Enter")
    cells = ["written_why", "rubric_why", "comment_why"]
    assert [quiz.rows()[name][cell] for cell in cells] == ["", "d", "a 2"]
    press(tab, "1", ".", "9")
    expect(tab.locator("#alert")).to_contain_text("from 0 to 3")
    assert quiz.rows()[name]["written_why"] == "1.5"
    press(tab, "b", "Enter", "Control+z")
    assert who(tab) == name and quiz.rows()[name]["written_why"] == "1.5"
    Marks(quiz.out).refresh()
    assert "=Neat" in quiz.page(name)


@pytest.mark.parametrize(
    ("keys", "mark", "items"),
    [
        (["a", "."], "2.5", "a"),
        (["+", *"Neat", "Enter", "d"], "", "d"),
        (["3", "+", *"Vague", "Tab", *"0,5", "Enter", "d", "a"], "1.5", "a d"),
        (["+", *"Vague", "Tab", "1", "Enter", "+", *"Long", "Enter", "e", "d", "."], "2.5", "d e"),
    ],
)
def test_no_key_waits_for_the_disk(quiz, open_page, keys, mark, items):
    tab = open_page(quiz)
    with slow_disk(tab):
        for key in keys:
            tab.keyboard.press(key)
        assert tab.input_value("#mark") == mark
        assert tab.locator("[aria-pressed=true] kbd").all_inner_texts() == items.split()
    press(tab)
    row = quiz.rows()[who(tab)]
    assert (row["written_why"], row["rubric_why"]) == (mark, items)


def test_an_item_with_a_wrong_value_keeps_its_text(quiz, open_page):
    tab = open_page(quiz)
    press(tab, "+", *"Vague", "Tab", "4", "Enter")
    assert "from 0 to 3" in tab.locator("#cost").evaluate("(box) => box.validationMessage")
    press(tab, "Backspace", "-", "2", "Enter", "d")
    assert quiz.rows()[who(tab)]["written_why"] == "1"
    expect(tab.locator("[aria-pressed=true]")).to_contain_text("Vague")


def test_names_are_not_sent_until_asked_for(quiz, open_page):
    tab = open_page(quiz)
    with tab.expect_response(lambda reply: "state" in reply.url) as reply:
        tab.reload()
    assert [student["name"] for student in reply.value.json()["students"]] == ["", "", ""]
    press(tab)
    tab.check("#names")
    expect(tab.locator("#who")).to_have_text(f"Answer 1 of 3 · {who(tab)}")
    assert Axe().run(tab).violations_count == 0


def test_the_csv_is_edited_while_the_page_is_open(quiz, open_page):
    tab = open_page(quiz)
    first = who(tab)
    quiz.type_in(first, rubric_why="a, C")
    expect(tab.locator("#mark")).to_have_value("1")
    press(tab, "Enter")
    second, in_excel = who(tab), quiz.rows()
    press(tab, "2")
    in_excel[first]["written_why"] = "0.5"
    quiz.save(in_excel, delimiter=";")
    press(tab, "ArrowLeft")
    expect(tab.locator("#mark")).to_have_value("0.5")
    assert {s.identity.name: s.total for s in Marks(quiz.out).students().values() if s.total} == {
        first: 7.5,
        second: 9,
    }


def test_a_broken_csv_pauses_marking_and_loses_nothing(quiz, open_page):
    tab = open_page(quiz)
    name, path = who(tab), quiz.out / "gradebook.csv"
    good = path.read_bytes()
    with slow_disk(tab):
        tab.keyboard.press("2")
        path.write_bytes(good.partition(b"\n")[2])
    expect(tab.locator("#alert")).to_contain_text("does not start with a gradebook's header")
    tab.keyboard.press("0")
    path.write_bytes(good)
    press(tab)
    assert quiz.rows()[name]["written_why"] == "2"


def test_a_mark_belongs_to_the_answer_that_was_shown(quiz):
    desk = Desk(quiz.out)
    seen = next(s for s in desk.state("why", True)["students"] if s["name"] == "ana")
    quiz.hand_in("ana.ipynb", quiz.notebook(why="Another reason"))
    quiz.grade()
    desk.act([seen | {"question": "why", "cells": {"rubric": "a"}}])
    now = next(s for s in desk.state("why", True)["students"] if s["name"] == "ana")
    assert now["mark"] is None and now["note"].endswith("had: a")
    assert "Another reason" in desk.answer(now["key"], "why")


def test_the_capstone_shows_figures_and_tables_and_runs_nothing(room, open_page):
    room.assignment = read_source(SOURCES / "capstone.md")
    notebook = solved_notebook(room.assignment)
    table = "<table><tr><td onclick='top.ran=1'>0.93</td></tr></table><script>top.ran=1</script>"
    bundles = [
        {"image/svg+xml": PICTURE},
        {"text/html": table},
        {"application/javascript": "ran=1"},
    ]
    outputs = [{"output_type": "display_data", "data": data, "metadata": {}} for data in bundles]
    at = next(i for i, cell in enumerate(notebook.cells) if cell.id == "written-decision")
    notebook.cells[at].source = "![](attachment:a) <img src=x onerror='ran=1'> <b id=mark>b</b>"
    notebook.cells[at].attachments = {
        "a": {"image/svg+xml": base64.b64encode(PICTURE.encode()).decode()}
    }
    code = {"cell_type": "code", "source": "plot()", "metadata": {}, "outputs": outputs}
    notebook.cells.insert(at + 1, code)
    room.hand_in("ana.ipynb", json.dumps(notebook).encode())
    room.grade()
    tab = open_page(room)
    tab.click("#answer td")
    tab.wait_for_function("() => [...document.images].every((image) => image.complete)")
    assert tab.evaluate("[...document.images].map((image) => image.naturalWidth)") == [9, 9]
    assert tab.inner_text("#answer td") == "0.93" and tab.evaluate("window.ran") is None
    press(tab, "b", "Enter")
    expect(tab.locator("#question")).to_have_value("data")
    assert room.rows()["ana"]["written_decision"] == "2"
    tab.click("#all summary")
    expect(tab.locator("#all-work td")).to_have_text("0.93")


def test_the_command_wants_its_token_and_writes_the_pages_when_stopped(quiz):
    program = "import sys; from companion.course.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", program, "assignments", "mark", quiz.out, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().split()[-1]
            assert address.startswith("http://127.0.0.1:")
            with fetch(f"{address}state?names=yes", b"[]") as reply:
                student = json.load(reply)["students"][0]
            action = json.dumps([student | {"question": "why", "cells": {"written": "1"}}]).encode()
            for wrong in (address[:-33], address[:-2] + "x/"):
                with pytest.raises(HTTPError, match="403") as refusal:
                    fetch(f"{wrong}state", action)
                refusal.value.close()
            assert quiz.rows()[student["name"]]["total"] == ""
            fetch(f"{address}state", action).close()
        finally:
            process.send_signal(signal.SIGTERM)
        assert "with a total: 1 of 3" in process.communicate()[0]
    assert "8 out of 10" in quiz.page(student["name"])


def test_marking_and_export_load_nothing_of_the_sandbox():
    """It needs Linux, and they must work on any system."""
    modules = ["cli", "marking.server", "lms.export", "lms.totals"]
    code = f"import sys, {', '.join(f'companion.course.{name}' for name in modules)}"
    loaded = subprocess.check_output(
        [sys.executable, "-c", f"{code}; print(*sys.modules)"], text=True
    )
    parts = {f"companion.course.grading.{name}" for name in ("sandbox", "process", "runner")}
    assert not {*parts, "nbgrader"} & set(loaded.split())


@pytest.mark.parametrize("name", ["assignment2", "assignment5", "capstone"])
def test_a_rubric_starts_from_the_guide_in_both_languages(name):
    for language in ("en", "zh"):
        found = outline(read_source(SOURCES / f"{name}.md", language))
        for part in filter(lambda part: part.is_written, found.parts):
            costs = [item["cost"] for item in rubric(found, part).values()]
            assert costs == ([0, part.points / 2, part.points] if name == "capstone" else [1, 1, 1])
