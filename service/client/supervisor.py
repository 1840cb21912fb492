"""Under a limit on memory, a command works in a child process, so that a crash gets a message."""

import os
import resource
import select
import signal
import sys

from partitioner.diagnostics import InternalError
from service.crashes import Witness, pause_on_crash

_PR_SET_PDEATHSIG = 1


def supervise() -> None:
    """Returns in the process that is to work. Its parent exits as it does, or raises if it crashes.

    With no limit, Linux refuses no allocation of an ordinary size, and there is nothing to watch.
    """
    if sys.platform != "linux" or resource.getrlimit(resource.RLIMIT_AS)[0] < 0:
        return
    import ctypes

    reader, writer = os.pipe()
    child = os.fork()
    if not child:
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        os.dup2(writer, 2)  # sys.stderr has its own copy of the real one.
        pause_on_crash()
        return
    os.close(writer)
    signal.signal(signal.SIGINT, lambda number, _: os.kill(child, number))
    witness = Witness(child)
    while not witness.crashed:
        if not select.select([reader], [], [], 1)[0]:
            witness.look()
        elif data := os.read(reader, 4096):
            witness.hear(data)
        else:
            break
    if witness.crashed:
        os.kill(child, signal.SIGKILL)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if witness.out_of_memory:
        raise MemoryError
    if witness.crashed:
        message = "The partitioner crashed, which is an internal error."
        raise InternalError("internal", message, "Please report it, with the graph.")
    sys.exit(code if code >= 0 else 128 - code)
