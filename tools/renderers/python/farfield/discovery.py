"""Finds a world through its folder, its manifest and its lock file."""

import fcntl
import json
import os
import stat
import struct
from dataclasses import dataclass
from pathlib import Path

from .container import require
from .errors import FarfieldError, FormatError, NotRunning, VersionError
from .limits import MAJOR, MAX_MANIFEST_BYTES

#: Linux's `struct flock`: type, whence, start, length and process.
_FLOCK = struct.Struct("hhqqi4x")
_LEASE_BYTE = 1
_SCHEMES = {"segment": "posix-shm", "blobs": "folder", "socket": "unix"}


def world_folder(name: str | None, runtime_dir: str | Path | None) -> Path:
    """Returns the folder of the world with this name, which need not be running."""
    if not (runtime_dir := runtime_dir or os.environ.get("FARFIELD_RUNTIME_DIR")):
        session = os.environ.get("XDG_RUNTIME_DIR")
        runtime_dir = (
            Path(session, "farfield") if session and _is_own_folder(Path(session)) else f"/tmp/farfield-{os.geteuid()}"
        )
    return Path(runtime_dir, name or os.environ.get("FARFIELD_NAME") or "default").absolute()


def _is_own_folder(folder: Path) -> bool:
    try:
        found = folder.lstat()
    except OSError:
        return False
    return stat.S_ISDIR(found.st_mode) and found.st_uid == os.geteuid()


class Lease:
    """A shared lock that keeps a world's blobs on disk across restarts. It can also test if a simulation is alive."""

    def __init__(self, folder: Path) -> None:
        self._file = (folder / "farfield.lock").open("rb")
        fcntl.fcntl(self._file, fcntl.F_OFD_SETLK, _FLOCK.pack(fcntl.F_RDLCK, os.SEEK_SET, _LEASE_BYTE, 1, 0))

    def is_alive(self, epoch: int) -> bool:
        """Returns whether the simulation that began the epoch is still running."""
        blocker = fcntl.fcntl(self._file, fcntl.F_OFD_GETLK, _FLOCK.pack(fcntl.F_WRLCK, os.SEEK_SET, epoch, 1, 0))
        return bool(_FLOCK.unpack(blocker)[0] != fcntl.F_UNLCK)

    def close(self) -> None:
        self._file.close()


@dataclass(frozen=True)
class Manifest:
    """The addresses of one epoch of a world."""

    epoch: int
    sim_pid: int
    segment: Path
    blobs: Path
    socket: str


def find(folder: Path) -> tuple[Manifest, Lease]:
    """Returns the manifest of a running world, and a lease on it."""
    absent = NotRunning(f'no world named "{folder.name}" is running in {folder.parent}; start one with `farfield run`')
    # Ownership is checked twice, because a folder created between the first two checks would look like another user's.
    if not _is_own_folder(folder) and os.path.lexists(folder) and not _is_own_folder(folder):
        raise FarfieldError(f"{folder} is not a folder of this user's; set FARFIELD_RUNTIME_DIR to one that is")
    try:
        with (folder / "manifest.json").open("rb") as file:
            manifest = _parse(file.read(MAX_MANIFEST_BYTES), folder)
        lease = Lease(folder)
    except FileNotFoundError:
        raise absent from None
    if not lease.is_alive(manifest.epoch):
        lease.close()
        raise absent
    return manifest, lease


def _parse(text: bytes, folder: Path) -> Manifest:
    try:
        keys = json.loads(text)
        if keys["format"]["major"] != MAJOR:
            raise VersionError(keys["format"]["major"], keys["format"]["minor"])
        is_known = all(keys[place]["scheme"] == scheme for place, scheme in _SCHEMES.items())
        require(is_known, f"the manifest in {folder} names a scheme that this reader doesn't know")
        segment, blobs, socket = (str(keys[place]["address"]) for place in _SCHEMES)
        require(0 <= keys["epoch"] < 2**63, f"the epoch of the manifest in {folder} is out of range")
        return Manifest(
            int(keys["epoch"]), int(keys["sim_pid"]), Path("/dev/shm", Path(segment).name), folder / blobs, socket
        )
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise FormatError(f"the manifest in {folder} is damaged: {error!r}") from None
