"""All that a packet draws, moving and still, in render space."""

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
    """What an instance looks like."""

    #: The name of its model blob.
    model: str | None
    #: The author's key, for renderers that bring their own art.
    asset: str


@dataclass(frozen=True)
class Frame:
    """N instances, a row each."""

    #: Render space starts at the corner of this viewpoint's cell.
    viewpoint: Viewpoint
    #: Entity ids, or 0 for scenery that stands for none or for many.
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
        """N × 3."""
        return self.matrices[:, :3, 3]


def place(
    packet: Packet,
    blobs: Blobs,
    viewpoint: Viewpoint | None = None,
    detail: float = math.inf,
    moving: bool = True,
    still: bool = True,
) -> Frame:
    """Places a packet's instances, as of its tick, for a viewpoint: by default that of everyone's camera.

    `detail` is pixels per radian over the pixels of error that you tolerate. By default a proxy is taken only where
    there is nothing finer. Raises `MissingBlob` if the packet is so old that its still content has gone.
    """
    viewpoint = viewpoint or packet.viewpoint()
    containers = [packet] * moving + list(_nodes(packet, blobs, viewpoint, detail) if still else [])
    hidden = _hidden_rooms(packet, blobs)
    looks: dict[Look, int] = {}
    pieces = [
        (np.zeros(0, np.uint64), np.zeros((0, 4, 4), np.float32), np.zeros((0, 4), np.uint16), np.zeros(0, np.intp))
    ]
    for container in containers:
        instances, owners = container.runs()
        if len(instances) == 0:
            continue
        turns, corners, is_placed = _locate(container["Group"], packet.spaces, viewpoint)
        is_placed &= ~np.isin(container["Group"]["room"], hidden)
        instances, owners = instances[is_placed[owners]], owners[is_placed[owners]]
        matrices = np.tile(np.eye(4, dtype=np.float32), (len(instances), 1, 1))
        matrices[:, :3, :3] = turns[owners] @ rotation_matrices(instances["rotation"]) * instances["scale"][:, None, :]
        matrices[:, :3, 3] = corners[owners] + np.einsum("nij,nj->ni", turns[owners], instances["offset"])
        own = (Look(blob_name(look["model"]), text(look["asset"])) for look in container["Look"])
        indices = np.array([looks.setdefault(look, len(looks)) for look in own], np.intp)
        pieces.append((instances["id"], matrices, instances["color"], indices[instances["look"]]))
    ids, matrices, colors, indices = map(np.concatenate, zip(*pieces, strict=True))
    return Frame(viewpoint, ids, matrices, colors / np.float32(65535), indices, list(looks))


def _hidden_rooms(packet: Packet, blobs: Blobs) -> list[int]:
    """The rooms that hold the state which another room is not in."""
    levels = (blobs.get(blob_name(interior["rooms"]), "rooms")["Room"] for interior in packet["Interior"])
    return [room for rooms in levels for room in rooms["id"][rooms["flags"] & 1 == 1].tolist()]


def _locate(records: Records, spaces: Spaces, viewpoint: Viewpoint) -> tuple[Floats, Floats, npt.NDArray[np.bool_]]:
    """For each record with a space and a cell: its axes and its corner in render space, and whether it has any."""
    turns, corners = np.zeros((len(records), 3, 3)), np.zeros((len(records), 3))
    is_placed = np.zeros(len(records), np.bool_)
    for space in set(records["space"].tolist()):
        chosen = records["space"] == space
        if found := spaces.corners(space, records["cell"][chosen], viewpoint):
            turns[chosen], corners[chosen], is_placed[chosen] = *found, True
    return turns, corners, is_placed


def _nodes(packet: Packet, blobs: Blobs, viewpoint: Viewpoint, detail: float) -> Iterator[Container]:
    """One cut through the tree of still content."""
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
        turns, corners, is_placed = _locate(children, packet.spaces, viewpoint)
        eyes = np.einsum("nji,nj->ni", turns, viewpoint.offset - corners)
        distances = np.linalg.norm(eyes - eyes.clip(children["bounds"][:, :3], children["bounds"][:, 3:]), axis=1)
        for child, distance in zip(children[is_placed], distances[is_placed], strict=True):
            fine, coarse = blob_name(child["node"]), blob_name(child["proxy"])
            is_far = float(child["proxy_error"]) * detail < distance
            stack.append(((coarse or fine) if is_far else (fine or coarse), depth + 1))
