"""Fast DDS's shared memory, as a kill can leave it."""

import mmap
import os
import signal
from pathlib import Path

# In a port's header: the readers' states, which end where the domain's name begins, and one state's flags.
DOMAIN, READERS_BYTES, IS_IN_USE = b"fastrtps\0", 1024 * 20, 1


def ports_read_by(pid: int) -> list[Path]:
    """There are none with another middleware."""
    files = (os.path.realpath(it) for it in Path(f"/proc/{pid}/fd").iterdir())
    return [Path(it.removesuffix("_el")) for it in files if "fastrtps_port" in it and it.endswith("_el")]


def stop_between_two_messages(pid: int) -> None:
    """Its readers neither wait nor process a message. About one kill in 200 finds one so, on a busy machine."""
    os.kill(pid, signal.SIGSTOP)
    os.waitid(os.P_PID, pid, os.WSTOPPED)
    for port in ports_read_by(pid):
        with port.open("r+b") as file, mmap.mmap(file.fileno(), 0) as memory:
            memory[memory.rfind(DOMAIN) - READERS_BYTES] = IS_IN_USE
