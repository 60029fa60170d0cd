"""Fast DDS's shared memory, as a kill or a stop can leave it."""

import mmap
import os
import signal
import struct
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

# In a port's header: the readers' states, which end where the domain's name begins, and one state's flags.
DOMAIN, READERS_BYTES, IS_IN_USE = b"fastrtps\0", 1024 * 20, 1
PORT, FIRST_UNUSED_PORT = "/dev/shm/fastrtps_port", 2**16
PROFILE = "FASTRTPS_DEFAULT_PROFILES_FILE"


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


@contextmanager
def unlocked_copy(original: Path) -> Iterator[tuple[Path, Path]]:
    """A port that no process uses, and its lock file. That is dated an hour ahead, so that it stays new."""
    old, new = int(str(original).removeprefix(PORT)), FIRST_UNUSED_PORT + os.getpid()
    port, lock, ahead = Path(f"{PORT}{new}"), Path(f"{PORT}{new}_el"), time.time() + 3600
    try:
        lock.touch()
        os.utime(lock, (ahead, ahead))
        port.write_bytes(original.read_bytes().replace(struct.pack("I", old), struct.pack("I", new)))
        yield port, lock
    finally:
        port.unlink(missing_ok=True)
        lock.unlink(missing_ok=True)


def without_shared_memory(folder: Path) -> list[str]:
    """A command that runs another over UDP alone, for a process that is stopped for seconds while an arm moves.

    A peer that checks a stopped reader's port publishes nothing meanwhile, which can take over a second. For the arm,
    that is a loss of its joint states. See https://github.com/eProsima/Fast-DDS/issues/6535.
    """
    if PROFILE not in os.environ:
        return []
    profile, file = ElementTree.parse(os.environ[PROFILE]), folder / "udp.xml"
    for transports in profile.findall(".//{*}userTransports"):
        transports[:] = [it for it in transports if it.text != "shared_memory"]
    ElementTree.register_namespace("", "http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles")
    profile.write(file)
    return ["env", f"{PROFILE}={file}"]
