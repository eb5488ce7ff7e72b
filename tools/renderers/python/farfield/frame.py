"""Collects a packet's moving and static instances, and transforms them to render space."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt

from .blobs import Blobs
from .container import Container, Floats, Records, blob_name, require, text
from .limits import MAX_NODES, MAX_TREE_DEPTH
from .packet import Packet
from .spaces import Spaces, Viewpoint, rotation_matrices


@dataclass(frozen=True)
class Look:
    """The appearance of an instance."""

    #: The name of the model blob.
    model: str | None
    #: The asset key, for renderers that supply their own art.
    asset: str


@dataclass(frozen=True)
class Frame:
    """The N instances to draw, as arrays with one row for each."""

    #: Render space starts at the corner of this viewpoint's cell.
    viewpoint: Viewpoint
    #: Entity ids, or 0 for scenery that represents no entity or several.
    ids: npt.NDArray[np.uint64]
    #: N × 4 × 4, to be used as `matrix @ column`. A negative determinant reverses the winding.
    matrices: npt.NDArray[np.float32]
    #: N × 4 linear RGBA, from 0 to 1.
    colors: npt.NDArray[np.float32]
    #: Indices into `looks`.
    look_indices: npt.NDArray[np.intp]
    looks: list[Look]

    @property
    def positions(self) -> npt.NDArray[np.float32]:
        """The translations, as an N × 3 array."""
        return self.matrices[:, :3, 3]


def place(
    packet: Packet,
    blobs: Blobs,
    viewpoint: Viewpoint | None = None,
    detail: float = math.inf,
    moving: bool = True,
    still: bool = True,
) -> Frame:
    """Transforms a packet's instances to the render space of a viewpoint, by default that of everyone's camera.

    `detail` is the pixels per radian divided by the tolerated error in pixels. By default a proxy is used only where
    nothing finer exists. Raises `MissingBlob` if the packet is so old that its static content has been deleted.
    """
    viewpoint = viewpoint or packet.viewpoint()
    containers = [packet] * moving + list(_select_nodes(packet, blobs, viewpoint, detail) if still else [])
    hidden = _hidden_rooms(packet, blobs)
    looks: dict[Look, int] = {}
    pieces = [
        (np.zeros(0, np.uint64), np.zeros((0, 4, 4), np.float32), np.zeros((0, 4), np.uint16), np.zeros(0, np.intp))
    ]
    for container in containers:
        instances, group_indices = container.runs()
        if len(instances) == 0:
            continue
        rotations, corners, is_placed = _locate(container["Group"], packet.spaces, viewpoint)
        is_placed &= ~np.isin(container["Group"]["room"], hidden)
        instances, group_indices = instances[is_placed[group_indices]], group_indices[is_placed[group_indices]]
        matrices = np.tile(np.eye(4, dtype=np.float32), (len(instances), 1, 1))
        matrices[:, :3, :3] = (
            rotations[group_indices] @ rotation_matrices(instances["rotation"]) * instances["scale"][:, None, :]
        )
        matrices[:, :3, 3] = corners[group_indices] + np.einsum(
            "nij,nj->ni", rotations[group_indices], instances["offset"]
        )
        own = (Look(blob_name(look["model"]), text(look["asset"])) for look in container["Look"])
        indices = np.array([looks.setdefault(look, len(looks)) for look in own], np.intp)
        pieces.append((instances["id"], matrices, instances["color"], indices[instances["look"]]))
    ids, matrices, colors, indices = map(np.concatenate, zip(*pieces, strict=True))
    return Frame(viewpoint, ids, matrices, colors / np.float32(65535), indices, list(looks))


def _hidden_rooms(packet: Packet, blobs: Blobs) -> list[int]:
    """Returns the ids of the rooms that are inactive alternates of other rooms."""
    levels = (blobs.get(blob_name(interior["rooms"]), "rooms")["Room"] for interior in packet["Interior"])
    return [room for rooms in levels for room in rooms["id"][rooms["flags"] & 1 == 1].tolist()]


def _locate(records: Records, spaces: Spaces, viewpoint: Viewpoint) -> tuple[Floats, Floats, npt.NDArray[np.bool_]]:
    """Returns the rotation and cell corner of each record in render space, and whether its space is known."""
    rotations, corners = np.zeros((len(records), 3, 3)), np.zeros((len(records), 3))
    is_placed = np.zeros(len(records), np.bool_)
    for space in set(records["space"].tolist()):
        chosen = records["space"] == space
        if found := spaces.corners(space, records["cell"][chosen], viewpoint):
            rotations[chosen], corners[chosen], is_placed[chosen] = *found, True
    return rotations, corners, is_placed


def _select_nodes(packet: Packet, blobs: Blobs, viewpoint: Viewpoint, detail: float) -> Iterator[Container]:
    """Yields the nodes of the static tree that are selected at this level of detail."""
    stack, visited = [(packet.root, 0)], 0
    while stack:
        name, depth = stack.pop()
        if name is None or depth > MAX_TREE_DEPTH:
            continue
        visited += 1
        require(visited <= MAX_NODES, f"the tree of still content has more than {MAX_NODES} nodes")
        node = blobs.get(name, "node")
        yield node
        if len(children := node["Child"]) == 0:
            continue
        rotations, corners, is_placed = _locate(children, packet.spaces, viewpoint)
        eyes = np.einsum("nji,nj->ni", rotations, viewpoint.offset - corners)
        distances = np.linalg.norm(eyes - eyes.clip(children["bounds"][:, :3], children["bounds"][:, 3:]), axis=1)
        for child, distance in zip(children[is_placed], distances[is_placed], strict=True):
            fine, coarse = blob_name(child["node"]), blob_name(child["proxy"])
            is_far = float(child["proxy_error"]) * detail < distance
            stack.append(((coarse or fine) if is_far else (fine or coarse), depth + 1))
