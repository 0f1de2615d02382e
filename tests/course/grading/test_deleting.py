"""Taking a row out of the gradebook loses no work, and no old copy undoes it."""

import pytest

from companion.course.errors import CourseError
from companion.course.grading.marks import Marks
from tests.course.grading.conftest import cells


@pytest.fixture
def copies(room, no_running):
    """A row added by mistake and then deleted, and the gradebook as it was saved at each step."""
    room.hand_in("ana.ipynb")
    copies = [room.grade()]
    room.type_in("Ed", id="48929", score="5", comment="On paper")
    copies += [room.rows(), room.grade()]
    assert "type delete in status" in copies[-1]["Ed"]["detail"] and "delete" not in room.page("Ed")
    room.type_in("Ed", status=" Delete")
    return [*copies, room.rows(), room.grade()]


def test_a_row_added_by_mistake_can_be_deleted_and_no_old_copy_brings_it_back(room, copies):
    for old in copies:
        room.save(old)
        assert list(room.grade()) == ["ana"]
    assert [page.name for page in (room.out / "feedback").iterdir()] == ["ana.html"]


def test_a_deleted_row_can_be_added_again_and_no_old_copy_deletes_it(room, copies):
    room.type_in("Ed", id="48929", score="5", comment="On paper")
    for old in [room.grade(), *copies]:
        room.save(old)
        assert cells(room.grade()["Ed"], "total comment") == ["5", "On paper"]
    room.type_in("Ed", status="delete")
    assert list(room.grade()) == ["ana"]


def test_typing_in_an_old_copy_of_a_deleted_row_is_not_lost(room, copies):
    copies[2]["Ed"]["adjustment"] = "1"
    room.save(copies[2])
    assert cells(room.grade()["Ed"], "total comment") == ["6", "On paper"]
    room.type_in("Ed", status="delete")
    assert list(room.grade()) == ["ana"]


def test_a_deleted_rows_marks_never_reach_the_owner_of_its_id(room, copies):
    room.hand_in("lee_48929_9120345_quiz.ipynb")
    for old in [room.grade(), *copies]:
        room.save(old)
        rows = room.grade()
        assert "Ed" not in rows and cells(rows["lee"], "score comment set_aside") == ["7", "", ""]


def test_work_that_arrives_for_a_deleted_row_starts_afresh(room, no_running):
    room.hand_in("ana.ipynb")
    room.grade()
    room.type_in("bo", score="1", adjustment="-1")
    copies = [room.rows(), room.grade()]
    room.type_in("bo", status="delete")
    room.hand_in("bo.ipynb")
    for old in [room.rows(), *copies]:
        room.save(old)
        assert cells(room.grade()["bo"], "score adjustment set_aside") == ["7", "", ""]


@pytest.mark.parametrize(("name", "reason"), [("ana", "handed in work"), ("Ed", "typed in since")])
def test_delete_takes_no_work_and_no_mark_that_its_copy_lacks(room, no_running, name, reason):
    room.hand_in("ana.ipynb")
    room.grade()
    room.type_in("Ed", id="48929")
    old = room.grade()
    room.type_in("Ed", score="5")
    room.grade()
    room.save(old | {name: old[name] | {"status": "delete"}})
    with pytest.raises(CourseError, match=reason):
        room.grade()
    room.type_in(name, status="")
    assert [row["score"] for row in room.grade().values()] == ["5", "7"]


@pytest.mark.parametrize(("bos_answer", "deleted"), [("Bo's own", ["ana"]), (None, ["ana", "bo"])])
def test_delete_takes_no_last_copy_of_an_emailed_file(room, no_running, bos_answer, deleted):
    room.hand_in("ana.ipynb", b"")
    room.hand_in("bo.ipynb", b"")
    room.grade()
    room.inbox = room.folder / "hw1.ipynb"
    for name, answer in [("ana", None), ("bo", bos_answer)]:
        room.inbox.write_bytes(room.notebook(why=answer))
        assert room.command("--source", room.source.parent, "--no-sandbox", "--student", name) == 0
    for name in deleted:
        room.type_in(name, status="delete")
    with pytest.raises(CourseError, match="handed in work that no other row has"):
        Marks(room.out).refresh()
