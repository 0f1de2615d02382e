"""Give a fit the cores that the linear-algebra library would have used."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from os import getpid
from threading import Lock

from threadpoolctl import ThreadpoolController

from companion.solvers.fast.threads import Team, team


@contextmanager
def own_threads() -> Iterator[None]:
    """Share out whole slabs of rows among threads, and keep BLAS to one thread meanwhile.

    BLAS would split each small product, and its threads (NumPy's and SciPy's, two teams) would
    spend longer waiting for one another than working. Any limit that the user has set is kept.
    """
    with one_blas_thread() as freed:
        # With MKL or OpenMP a limit binds only the thread that set it, so each helper sets its own.
        token = team.set(Team(freed, one_blas_thread) if freed > 1 else team.get())
        try:
            yield
        finally:
            team.reset(token)


@contextmanager
def one_blas_thread() -> Iterator[int]:
    """Hold BLAS to one thread, and say how many it had. That is 1 if there were none to take."""
    with ExitStack() as stack:
        # Without the lock, a fit could take another's limit for the original, and restore that.
        with _lock(getpid()):
            if counts := _counts_above_one():
                # Only as a context manager does a limit give up its control of OpenBLAS again.
                stack.enter_context(_blas().limit(limits=1))
                if _counts_above_one():  # another thread is in control, so leave it all to that one
                    stack.close()
                    counts = []
        try:
            yield min(counts, default=1)
        finally:
            with _lock(getpid()):  # the libraries are restored one at a time
                stack.close()


def _counts_above_one() -> list[int]:
    return [n for library in _blas().lib_controllers if (n := library.num_threads or 1) > 1]


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


_locks: dict[int, Lock] = {}


def _lock(process: int) -> Lock:
    """One for each process, since a fork could inherit a lock that is held."""
    return _locks.setdefault(process, Lock())
