"""Copies packets out of the ring buffer in shared memory."""

import mmap
import struct
from pathlib import Path

import numpy as np

from .container import require
from .errors import VersionError
from .limits import MAJOR, MAX_CONTAINER_BYTES

#: Magic, major, minor, epoch, slots and capacity.
_SEGMENT = struct.Struct("<4sHHQQQ")
#: Sequence, words, sum and sum of sums.
_SLOT = struct.Struct("<4Q")
_WORD = struct.Struct("<Q")
_HEAD_OFFSET, _SEGMENT_HEADER_BYTES, _SLOT_HEADER_BYTES = 64, 128, 64


class Ring:
    """A read-only mapping of one epoch's segment. It never unlinks the segment."""

    def __init__(self, segment: Path, epoch: int) -> None:
        with segment.open("rb") as file:
            header = file.read(_SEGMENT_HEADER_BYTES)
            require(len(header) == _SEGMENT_HEADER_BYTES and header[:4] == b"FARR", f"{segment} is not a ring")
            _, major, minor, its_epoch, slots, capacity = _SEGMENT.unpack_from(header)
            if major != MAJOR:
                raise VersionError(major, minor)
            self._slots: int = slots
            self._slot_bytes: int = _SLOT_HEADER_BYTES + 8 * capacity
            size = _SEGMENT_HEADER_BYTES + slots * self._slot_bytes
            fits = slots > 0 and 8 * capacity <= MAX_CONTAINER_BYTES and size <= file.seek(0, 2)
            require(fits and its_epoch == epoch, f"the header of {segment} is damaged; restart the simulation")
            self._map = mmap.mmap(file.fileno(), size, prot=mmap.PROT_READ)

    def is_intact(self) -> bool:
        """Returns whether the mapping is safe to read. Reading a truncated segment would raise SIGBUS."""
        return self._map.size() >= len(self._map)

    def head(self) -> tuple[int, bool]:
        """Returns the number of the newest packet, and whether the epoch is over."""
        (head,) = _WORD.unpack_from(self._map, _HEAD_OFFSET)
        return head // 2, head % 2 == 1

    def copy(self, number: int) -> bytes | None:
        """Copies a packet, or returns None if it is torn or damaged. Python has no fences, so the checksums decide."""
        slot = _SEGMENT_HEADER_BYTES + number % self._slots * self._slot_bytes
        _, count, total, total_of_totals = _SLOT.unpack_from(self._map, slot)
        if _SLOT_HEADER_BYTES + 8 * count > self._slot_bytes:
            return None
        data = self._map[slot + _SLOT_HEADER_BYTES : slot + _SLOT_HEADER_BYTES + 8 * count]
        if _WORD.unpack_from(self._map, slot) != (2 * number,):
            return None
        words = np.frombuffer(data, "<u8")
        return data if (int(words.sum()), int(words.cumsum().sum())) == (total, total_of_totals) else None

    def close(self) -> None:
        self._map.close()
