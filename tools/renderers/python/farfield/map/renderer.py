"""Draws a world from above, with −Z at the top."""

from dataclasses import dataclass, replace

import numpy as np

from .. import Blobs, Frame, Packet, Viewpoint, place
from ..container import Floats, blob_name
from ..spaces import rotation_matrices
from .rasteriser import Canvas, Pixels

#: The direction towards the light, which is above the top left.
_LIGHT = np.array([-0.48, -0.36, 0.8])
#: An object narrower than this many pixels is drawn as a dot.
_DOT_PIXELS = 2.5
#: The most triangles that are transformed in one batch.
_BATCH_TRIANGLES = 1 << 17
#: The minimum and maximum width of a map, in metres.
SPANS = (0.1, 1e13)


@dataclass(frozen=True)
class MapView:
    """The part of a world that a map shows, and the map's size in pixels."""

    centre: Viewpoint
    #: The width, in metres.
    span: float
    width: int
    height: int

    @classmethod
    def suggested(cls, packet: Packet, width: int, height: int) -> "MapView":
        """Returns a view centred on what everyone's camera looks at."""
        camera = packet.camera()
        if camera is None or not (np.isfinite(camera["rotation"]).all() and 0 < camera["focus"] < SPANS[1]):
            return cls(packet.viewpoint(), 100, width, height)
        ahead = rotation_matrices(camera["rotation"]) @ (0, 0, -camera["focus"])
        return cls(packet.viewpoint().moved(ahead, packet.cell_size), float(camera["focus"]), width, height).zoomed(2)

    def zoomed(self, factor: float) -> "MapView":
        return replace(self, span=min(max(self.span * factor, SPANS[0]), SPANS[1]))

    def panned(self, right: float, down: float, cell_size: float) -> "MapView":
        """Returns the view moved by so many pixels."""
        return replace(self, centre=self.centre.moved(np.array([right, 0, down]) * self.span / self.width, cell_size))

    def eye(self, cell_size: float) -> tuple[Viewpoint, float]:
        """Returns a viewpoint above the centre, and the `detail` that matches the map's resolution."""
        return self.centre.moved((0, self.span / 2, 0), cell_size), self.width / 4


class MapRenderer:
    """Draws maps. Static content is redrawn only when it or the view has changed."""

    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs
        self._static_cache: tuple[object, Canvas] | None = None

    def draw(self, packet: Packet, view: MapView) -> Pixels:
        eye, detail = view.eye(packet.cell_size)
        # Static content moves with its space, so the spaces' poses are part of the cache key.
        spaces = [packet["Space"][field].tobytes() for field in ("id", "cell", "offset", "rotation")]
        state = (packet.root, view, packet["Interior"].tobytes(), spaces)
        if self._static_cache is None or self._static_cache[0] != state:
            canvas = Canvas(view.width, view.height)
            self._paint(canvas, place(packet, self._blobs, eye, detail, moving=False), view)
            self._static_cache = (state, canvas)
        canvas = self._static_cache[1].copy()
        self._paint(canvas, place(packet, self._blobs, eye, still=False), view)
        return canvas.pixels()

    def _paint(self, canvas: Canvas, frame: Frame, view: MapView) -> None:
        # Render space's X, Z and Y become the canvas's x, y and height.
        to_canvas = np.eye(4)[[0, 2, 1]] * view.width / view.span
        to_canvas[:, 3] = (view.width / 2, view.height / 2, 0) - to_canvas[:, :3] @ frame.viewpoint.offset
        everything = to_canvas @ frame.matrices
        for index, look in enumerate(frame.looks):
            chosen = (frame.look_indices == index) & np.isfinite(everything).all(axis=(1, 2))
            if chosen.any() and look.model:
                self._paint_model(canvas, look.model, everything[chosen], frame.colors[chosen, :3].astype(np.float64))

    def _paint_model(self, canvas: Canvas, name: str, matrices: Floats, tints: Floats) -> None:
        model = self._blobs.get(name, "model")
        low, high = model.first("ModelInfo")["bounds"].reshape(2, 3)
        centres, half_extents = (
            matrices @ np.append((low + high) / 2, 1),
            np.abs(matrices[:, :, :3]) @ ((high - low) / 2),
        )
        half = np.array([canvas.width, canvas.height]) / 2
        is_in_sight = (np.abs(centres[:, :2] - half) <= half_extents[:, :2] + half).all(axis=1)
        is_dot = 2 * half_extents[:, :2].max(axis=1) < _DOT_PIXELS
        canvas.dots((centres + half_extents * (0, 0, 1))[is_dot], tints[is_dot])
        if (shown := is_in_sight & ~is_dot).any():
            for part in model["Part"]:
                self._paint_part(canvas, part, matrices[shown] @ part["model_from_mesh"].reshape(4, 4).T, tints[shown])

    def _paint_part(self, canvas: Canvas, part: np.void, matrices: Floats, tints: Floats) -> None:
        pixels_per_unit = np.linalg.norm(matrices[:, :, :3], axis=1).max()
        mesh = self._blobs.mesh(blob_name(part["mesh"]), tolerance=1 / max(pixels_per_unit, 1e-30))
        if mesh.indices.shape[1] != 3 or len(mesh.indices) == 0:
            return
        material = self._blobs.get(blob_name(part["material"]), "material").first("Material")
        base_colors = material["base_color"][:3] * (
            mesh.colors[mesh.indices, :3].mean(axis=1) / 65535 if len(mesh.colors) else 1
        )
        step = max(_BATCH_TRIANGLES // len(mesh.indices), 1)
        for batch in (slice(first, first + step) for first in range(0, len(matrices), step)):
            linear, moves = matrices[batch, :, :3], matrices[batch, None, :, 3]
            corners = (mesh.positions @ linear.transpose(0, 2, 1) + moves)[:, mesh.indices]
            normals = np.cross(corners[:, :, 1] - corners[:, :, 0], corners[:, :, 2] - corners[:, :, 0])
            normals *= np.sign(normals[:, :, 2:] if material["flags"] & 2 else np.linalg.det(linear)[:, None, None])
            # Faces that point down are culled, so that a room shows its floor rather than its ceiling.
            upward = normals[:, :, 2] > 1e-9
            light = 0.25 + 0.6 * (normals[upward] @ _LIGHT / np.linalg.norm(normals[upward], axis=1)).clip(0)
            colors = np.broadcast_to(tints[batch, None] * base_colors, normals.shape)[upward]
            canvas.triangles(corners[upward], colors * light[:, None] + material["emissive"])
