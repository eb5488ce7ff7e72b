"""Transforms positions from any space and cell to render space."""

from dataclasses import dataclass

import numpy as np
import numpy.typing as npt

from .container import Floats, Records, text
from .limits import MAX_SPACE_DEPTH

Cells = npt.NDArray[np.int64]


@dataclass(frozen=True)
class Viewpoint:
    """A camera position. Render space has the axes of its space, and its origin at the corner of its cell."""

    space: int = 0
    cell: tuple[int, ...] = (0, 0, 0)
    #: The position, in metres from the cell's corner.
    offset: tuple[float, ...] = (0.0, 0.0, 0.0)

    @classmethod
    def of(cls, record: np.void) -> "Viewpoint":
        """Returns the position of a record that has a `space`, a `cell` and an `offset`."""
        offset = np.nan_to_num(record["offset"], posinf=0, neginf=0)
        return cls(int(record["space"]), tuple(record["cell"].tolist()), tuple(offset.tolist()))

    def moved(self, by: npt.ArrayLike, cell_size: float) -> "Viewpoint":
        """Returns the viewpoint moved by so many metres, relative to the cell that then contains it."""
        metres: list[float] = np.add(self.offset, by).tolist()
        steps, offset = zip(*(divmod(each, cell_size) for each in metres), strict=True)
        cell = (min(max(old + int(step), -(2**63)), 2**63 - 1) for old, step in zip(self.cell, steps, strict=True))
        return Viewpoint(self.space, tuple(cell), offset)

    def position(self, cell_size: float) -> list[float]:
        """Returns the position in metres from the space's origin."""
        return [cell * cell_size + offset for cell, offset in zip(self.cell, self.offset, strict=True)]


def rotation_matrices(quaternions: npt.ArrayLike) -> Floats:
    """Returns a 3 × 3 matrix for each unit quaternion x, y, z, w."""
    x, y, z, w = np.moveaxis(np.asarray(quaternions, np.float64), -1, 0)
    rows = [
        [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
        [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
        [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
    ]
    return np.moveaxis(np.array(rows), (0, 1), (-2, -1))


class Spaces:
    """A packet's tree of spaces, which are frames of reference."""

    def __init__(self, records: Records, cell_size: float) -> None:
        self.records = records
        self.cell_size = cell_size
        self._indices = {space: index for index, space in enumerate(records["id"].tolist())}

    def named(self, name: str) -> int | None:
        """Returns the id of the space with this name."""
        return next((int(record["id"]) for record in self.records if text(record["name"]) == name), None)

    def corners(self, space: int, cells: Cells, viewpoint: Viewpoint) -> tuple[Floats, Floats] | None:
        """Returns the rotation from a space to render space, and the corners of its N × 3 cells in render space.

        Returns None if the packet lacks either space.
        """
        up, down = self._ancestry(space), self._ancestry(viewpoint.space)
        if up is None or down is None:
            return None
        while up and down and up[-1] == down[-1]:
            up, down = up[:-1], down[:-1]
        total_rotation, offsets, zero = np.eye(3), np.zeros(cells.shape), np.zeros(3, np.int64)
        for child in self.records[up]:
            rotation = rotation_matrices(child["rotation"])
            offsets = child["offset"] + (cells * self.cell_size + offsets) @ rotation.T
            cells, total_rotation = child["cell"], rotation @ total_rotation
        for child in self.records[down[::-1]]:
            rotation = rotation_matrices(child["rotation"])
            offsets = (self._between(child["cell"], cells) + (offsets - child["offset"])) @ rotation
            cells, total_rotation = zero, rotation.T @ total_rotation
        return total_rotation, self._between(np.array(viewpoint.cell, np.int64), cells) + offsets

    def _ancestry(self, space: int) -> list[int] | None:
        """Returns the indices of the space and its ancestors, excluding the root."""
        chain: list[int] = []
        while space != 0:
            if space not in self._indices or len(chain) > MAX_SPACE_DEPTH:
                return None
            chain.append(self._indices[space])
            space = int(self.records[chain[-1]]["parent"])
        return chain

    def _between(self, origin: Cells, cells: Cells) -> Floats:
        """Returns the metres from `origin` to each cell. It subtracts integers, unless that would overflow."""
        rough = cells.astype(np.float64) - origin
        metres: Floats = np.where(np.abs(rough) < 2.0**62, cells - origin, rough) * self.cell_size
        return metres
