"""Reads a world's packets, and reattaches after restarts."""

import time
from pathlib import Path

from . import discovery
from .blobs import Blobs
from .errors import FormatError, NotRunning, VersionError
from .limits import ATTACH_INTERVAL, MAX_READ_ATTEMPTS, POLL_INTERVAL
from .packet import Packet
from .ring import Ring


class Reader:
    """Reads the newest packets of a named world, which need not be running yet.

    The name and the runtime folder default to those that the `farfield` command uses. A world that can't be read, such
    as one of another major version, makes `poll` and `wait` raise a `FormatError`.
    """

    def __init__(self, name: str | None = None, runtime_dir: str | Path | None = None) -> None:
        self.folder = discovery.world_folder(name, runtime_dir)
        self.blobs = Blobs(self.folder / "blobs")
        #: The last valid packet. It is kept when the simulation dies.
        self.packet: Packet | None = None
        #: The counts of packets returned, skipped for a newer one, and rejected as damaged.
        self.read = self.skipped = self.rejected = 0
        self._epoch: tuple[discovery.Manifest, Ring] | None = None
        self._lease: discovery.Lease | None = None
        self._seen = 0

    @property
    def is_attached(self) -> bool:
        """Whether a simulation was running at the last poll."""
        return self._epoch is not None

    def poll(self) -> Packet | None:
        """Returns the newest packet, unless it has been returned before. It never blocks."""
        last = None
        if self._epoch and self._lease:
            manifest, ring = self._epoch
            if ring.is_intact():
                # The head is read first, so that the epoch's last packet can't arrive unseen after the copy.
                _, is_over = ring.head()
                last = self._take(manifest, ring)
                if not is_over and (last or self._lease.is_alive(manifest.epoch)):
                    return last
            self._detach()
        self._attach()
        return (self._take(*self._epoch) if self._epoch else None) or last

    def wait(self, timeout: float | None = None) -> Packet | None:
        """Like `poll`, but waits for a new packet for up to `timeout` seconds, or indefinitely."""
        started = time.monotonic()
        while not (packet := self.poll()) and (timeout is None or time.monotonic() - started < timeout):
            time.sleep(POLL_INTERVAL if self._epoch else ATTACH_INTERVAL)
        return packet

    def close(self) -> None:
        """Releases the ring and the blobs. Packets that you hold stay valid."""
        self._detach()
        self._replace_lease(None)

    def __enter__(self) -> "Reader":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _take(self, manifest: discovery.Manifest, ring: Ring) -> Packet | None:
        for _ in range(MAX_READ_ATTEMPTS):
            number, _is_over = ring.head()
            if number in (0, self._seen):
                return None
            data = ring.copy(number)
            if data is None and ring.head()[0] != number:
                continue
            self.skipped += max(number - self._seen - 1, 0) if self._seen else 0
            self._seen = number
            try:
                self.packet = Packet(data or b"", manifest.sim_pid)
            except VersionError:
                raise
            except FormatError:
                self.rejected += 1
                return None
            self.read += 1
            return self.packet
        return None

    def _attach(self) -> None:
        try:
            manifest, lease = discovery.find(self.folder)
            # The lease outlasts the epoch, so that blobs are kept while the simulation restarts.
            self._replace_lease(lease)
            ring = Ring(manifest.segment, manifest.epoch)
        except (NotRunning, FileNotFoundError):
            return
        self._epoch, self._seen, self.blobs.folder = (manifest, ring), 0, manifest.blobs
        if ring.head()[1]:
            self._detach()

    def _detach(self) -> None:
        if self._epoch:
            self._epoch[1].close()
        self._epoch = None

    def _replace_lease(self, lease: discovery.Lease | None) -> None:
        if self._lease:
            self._lease.close()
        self._lease = lease
