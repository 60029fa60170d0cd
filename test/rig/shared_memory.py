"""Fast DDS's shared memory, as a kill or a stop can leave it."""

import mmap
import os
import signal
from pathlib import Path
from xml.etree import ElementTree

# In a port's header: the readers' states, which end where the domain's name begins, and one state's flags.
DOMAIN, READERS_BYTES, IS_IN_USE = b"fastrtps\0", 1024 * 20, 1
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
