"""Loads and caches blobs, the immutable files that hold static content."""

from collections import OrderedDict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import numpy.typing as npt

from .container import Container, require
from .errors import MissingBlob
from .limits import BLOB_CACHE_BYTES, MAX_CONTAINER_BYTES


@dataclass(frozen=True)
class Mesh:
    """One level of detail of a mesh."""

    #: An N × 3 array.
    positions: npt.NDArray[np.float32]
    #: An N × 3 array, or empty.
    normals: npt.NDArray[np.float32]
    #: An N × 4 array of linear RGBA from 0 to 65,535, or empty.
    colors: npt.NDArray[np.uint16]
    #: A row for each point, line or triangle. Triangles are counter-clockwise from the front.
    indices: npt.NDArray[np.uint32]


class Blobs:
    """A world's blobs, by name, with a least-recently-used cache."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._loaded: OrderedDict[str, Container] = OrderedDict()
        self._bytes = 0

    def get(self, name: str | None, kind: str) -> Container:
        """Returns the blob with this name, which must be of this kind, such as "model"."""
        if name is None:
            raise MissingBlob(f"no {kind} is named")
        if name not in self._loaded:
            self._loaded[name] = self._read(name)
            self._bytes += len(self._loaded[name].data)
        self._loaded.move_to_end(name)
        blob = self._loaded[name]
        while self._bytes > BLOB_CACHE_BYTES and len(self._loaded) > 1:
            self._bytes -= len(self._loaded.popitem(last=False)[1].data)
        require(blob.kind == kind, f"blob {name:.12} is a {blob.kind}, and not a {kind}")
        return blob

    def mesh(self, name: str | None, tolerance: float = 0) -> Mesh:
        """Returns the coarsest level of a mesh whose error is at most `tolerance`, in the mesh's own units."""
        blob = self.get(name, "mesh")
        corners, finest = int(blob.first("MeshInfo")["topology"]), blob.first("DetailLevel")
        level = [finest, *(level for level in blob["DetailLevel"] if tolerance > 0 and level["error"] <= tolerance)][-1]
        indices = blob["VertexIndex"]["value"][int(level["first"]) :][: int(level["count"])]
        positions, normals, colors = (blob[record]["value"] for record in ("Position", "Normal", "VertexColor"))
        is_valid = 1 <= corners <= 3 and len(indices) == level["count"] and len(indices) % corners == 0
        require(is_valid, f"a level of mesh {name:.12} is not a run of whole primitives")
        require((indices < len(positions)).all(), f"an index of mesh {name:.12} names no vertex")
        require(
            {len(normals), len(colors)} <= {0, len(positions)}, f"the attributes of mesh {name:.12} differ in length"
        )
        return Mesh(positions, normals, colors, indices.reshape(-1, corners))

    def _read(self, name: str) -> Container:
        path = self.folder / name
        try:
            # The file's type is checked first, because opening a pipe would block.
            require(path.stat().st_size <= MAX_CONTAINER_BYTES and path.is_file(), f"{path} is not a blob")
            return Container(path.read_bytes())
        except FileNotFoundError:
            raise MissingBlob(f"blob {name:.12} is not in {self.folder}") from None
