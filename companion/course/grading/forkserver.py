"""Inside the sandbox: import the libraries once, then start a runner for each socket sent here.

Importing takes far longer than most notebooks do. This process never reads anything of a
student's, so each copy of it starts clean. Before any of their code runs, the copy gets its own
processes, network and scratch space, and gives up the right to make any more.
"""

import ctypes
import gc
import os
import socket
import sys
from contextlib import suppress

from companion.course.grading.syscalls import one_process_filter

READY = b"+"
SCRATCH_BYTES = 64 * 1024**2
NEW_MOUNTS, NEW_IPC, NEW_PIDS, NEW_NETWORK = 0x20000, 0x8000000, 0x20000000, 0x40000000
NO_SUID, NO_DEVICES, BIND, RECURSIVE, PRIVATE = 2, 4, 0x1000, 0x4000, 0x40000
SET_SECCOMP, FILTER_MODE, CAPABILITIES_VERSION = 22, 2, 0x20080522
WARM_UP = (  # the last lines work only where libraries are allowed
    "import companion.course.grading.runner",
    "from companion import datasets; datasets.load('penguins').groupby('sex').year.describe()",
    "import sympy; x = sympy.Symbol('x'); sympy.simplify(sympy.exp(x).diff(x) / (1 + x))",
    "import scipy.optimize, scipy.special, sklearn.linear_model",
    "from companion import LogisticRegression, metrics",
)


class Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def system_call(name: str, *arguments: object) -> None:
    words = [ctypes.c_ulong(value) if isinstance(value, int) else value for value in arguments]
    if getattr(ctypes.CDLL(None, use_errno=True), name)(*words):
        raise OSError(f"{name}: {os.strerror(ctypes.get_errno())}")


def isolate() -> None:
    """Return in a new process, which can reach neither this server nor any other student."""
    system_call("unshare", NEW_MOUNTS | NEW_IPC | NEW_PIDS | NEW_NETWORK)
    if child := os.fork():  # only a child enters the new namespace of processes
        os.closerange(0, 3)
        os.waitpid(child, 0)
        os._exit(0)
    os.setsid()  # a signal to a whole group of processes would cross namespaces
    system_call("mount", None, b"/", None, PRIVATE | RECURSIVE, None)
    size = f"size={SCRATCH_BYTES},nr_inodes=10000".encode()
    system_call("mount", b"tmpfs", b"/tmp", b"tmpfs", NO_SUID | NO_DEVICES, size)
    for name in os.listdir(b"."):  # this is still the old /tmp, in which packages may be installed
        os.mkdir(b"/tmp/" + name)
        system_call("mount", name, b"/tmp/" + name, None, BIND | RECURSIVE, None)
    os.chdir("/tmp")
    system_call("capset", (ctypes.c_uint32 * 2)(CAPABILITIES_VERSION), (ctypes.c_uint32 * 6)())
    if rules := one_process_filter():
        program = Program(len(rules) // 8, rules)
        system_call("prctl", SET_SECCOMP, FILTER_MODE, ctypes.byref(program), 0, 0)


def become_runner(channel: int) -> None:
    try:
        from companion.course.grading import runner

        for stream in (0, 1, 2):
            os.dup2(channel, stream)
        os.closerange(3, 1024)
        try:
            isolate()
        except OSError as error:
            os.write(1, str(error).encode())
        else:
            os.write(1, READY)  # the kernel tells the grader which process wrote this
            runner.main()
    finally:
        os._exit(0)


def reap() -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def main() -> None:
    gc.disable()  # imports leave little to collect
    for code in WARM_UP:
        with suppress(Exception):
            exec(code, {})
    gc.freeze()  # or the collector would touch, and so copy, every page in every runner
    gc.enable()
    requests = socket.socket(fileno=sys.stdin.fileno())
    while channels := socket.recv_fds(requests, 1, 1)[1]:
        if not os.fork():
            become_runner(channels[0])
        os.close(channels[0])
        reap()
    reap()
    os._exit(0)  # the grader has gone, and every runner ends with this process


if __name__ == "__main__":
    main()
