"""Parses containers, the format that packets and blobs share."""

import numpy as np
import numpy.typing as npt

from .errors import FormatError, VersionError
from .limits import MAJOR, MAX_SECTIONS
from .records import HEADER, SECTION_ENTRY, SECTIONS

Records = npt.NDArray[np.void]
Floats = npt.NDArray[np.float64]

KINDS = {1: "packet", 2: "node", 3: "model", 4: "mesh", 5: "material", 6: "texture", 8: "rooms"}


def require(condition: object, problem: str) -> None:
    """Raises a `FormatError` unless the condition is true."""
    if not condition:
        raise FormatError(problem)


def text(field: bytes) -> str:
    """Decodes a zero-padded text field."""
    return field.partition(b"\0")[0].decode(errors="replace")


def blob_name(field: np.void) -> str | None:
    """Returns the hexadecimal name in a blob field, or None if the field is all zeroes."""
    digest = field.tobytes()
    return digest.hex() if any(digest) else None


class Container:
    """A packet or blob, whose sections are read-only numpy arrays over its bytes.

    `container["Instance"]["offset"]` is an N × 3 array. Records and fields are named as on the protocol page.
    """

    def __init__(self, data: bytes) -> None:
        require(data[:4] == b"FARF" and len(data) >= HEADER.itemsize, "not a Farfield packet or blob")
        header = np.frombuffer(data, HEADER, 1)[0]
        if header["major"] != MAJOR:
            raise VersionError(header["major"], header["minor"])
        require(header["size"] == len(data), "the header's size is not the container's")
        count = int(header["section_count"])
        has_table = count <= MAX_SECTIONS and HEADER.itemsize + count * SECTION_ENTRY.itemsize <= len(data)
        require(has_table, "the table of sections is too long")
        self.data = data
        #: "packet", "node", "model", "mesh", "material", "texture", "rooms" or "unknown".
        self.kind = KINDS.get(int(header["kind"]), "unknown")
        self._sections: dict[int, tuple[int, int, int]] = {}
        for kind, _, records, stride, offset in np.frombuffer(data, SECTION_ENTRY, count, HEADER.itemsize).tolist():
            require(offset + records * stride <= len(data), f"section {kind} runs past the end")
            self._sections.setdefault(kind, (records, stride, offset))

    def __getitem__(self, record: str) -> Records:
        """Returns the section with this record name, such as "Light". An absent section has no records."""
        return self.section(*SECTIONS[record])

    def section(self, kind: int, record: np.dtype[np.void]) -> Records:
        """Returns any section, such as one of your own, as records that start with these fields."""
        count, stride, offset = self._sections.get(kind, (0, record.itemsize, 0))
        require(stride >= record.itemsize, f"the stride of section {kind} is less than its record")
        return np.ndarray((count,), record, self.data, offset, (stride,))

    def first(self, record: str) -> np.void:
        """Returns the first record of a mandatory section."""
        records = self[record]
        require(len(records) > 0, f"the {self.kind} has no {record}")
        found: np.void = records[0]
        return found

    def runs(self) -> tuple[Records, npt.NDArray[np.intp]]:
        """Returns the instances that are in a group and have a look, and the index of each one's group."""
        groups, instances = self.checked_groups(), self["Instance"]
        counts = groups["count"].astype(np.intp)
        owners = np.repeat(np.arange(len(groups)), counts)
        if len(owners) < len(instances):
            instances = instances[np.arange(len(owners)) + (groups["first"] - (counts.cumsum() - counts))[owners]]
        has_look = instances["look"] < len(self["Look"])
        return (instances, owners) if has_look.all() else (instances[has_look], owners[has_look])

    def checked_groups(self) -> Records:
        """Returns the groups, after checking that their ranges are sorted and lie within the instances."""
        groups = self["Group"]
        starts = groups["first"].astype(np.int64)
        bounds = np.append(np.column_stack([starts, starts + groups["count"]]), len(self["Instance"]))
        require((np.diff(bounds) >= 0).all(), "its groups are out of order, overlap or pass the last instance")
        return groups
