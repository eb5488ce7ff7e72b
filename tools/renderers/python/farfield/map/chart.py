"""Drawing a world from above, with −Z at the top."""

from dataclasses import dataclass, replace

import numpy as np

from .. import Blobs, Frame, Packet, Viewpoint, place
from ..container import Floats, blob_name
from ..spaces import rotation_matrices
from .canvas import Canvas, Pixels

#: Toward the light: from the top left, and above.
_LIGHT = np.array([-0.48, -0.36, 0.8])
#: What is narrower than this many pixels is a dot.
_DOT_PIXELS = 2.5
#: Triangles that are transformed in one go.
_BATCH_TRIANGLES = 1 << 17
#: The least and the greatest metres across a map.
SPANS = (0.1, 1e13)


@dataclass(frozen=True)
class Sheet:
    """Which part of a world a map shows."""

    centre: Viewpoint
    #: Metres across.
    span: float
    width: int
    height: int

    @classmethod
    def suggested(cls, packet: Packet, width: int, height: int) -> "Sheet":
        """Around what everyone's camera looks at."""
        camera = packet.camera()
        if camera is None or not (np.isfinite(camera["rotation"]).all() and 0 < camera["focus"] < SPANS[1]):
            return cls(packet.viewpoint(), 100, width, height)
        ahead = rotation_matrices(camera["rotation"]) @ (0, 0, -camera["focus"])
        return cls(packet.viewpoint().moved(ahead, packet.cell_size), float(camera["focus"]), width, height).zoomed(2)

    def zoomed(self, factor: float) -> "Sheet":
        return replace(self, span=min(max(self.span * factor, SPANS[0]), SPANS[1]))

    def panned(self, right: float, down: float, cell_size: float) -> "Sheet":
        """Moved by that many pixels."""
        return replace(self, centre=self.centre.moved(np.array([right, 0, down]) * self.span / self.width, cell_size))

    def eye(self, cell_size: float) -> tuple[Viewpoint, float]:
        """A viewpoint above the middle, and the detail with which it sees as much as the map can show."""
        return self.centre.moved((0, self.span / 2, 0), cell_size), self.width / 4


class Chart:
    """Draws maps. Still content is drawn again only when it, or the sheet, has changed."""

    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs
        self._still: tuple[object, Canvas] | None = None

    def draw(self, packet: Packet, sheet: Sheet) -> Pixels:
        eye, detail = sheet.eye(packet.cell_size)
        # Other spaces carry their still content about.
        spaces = [packet["Space"][field].tobytes() for field in ("id", "cell", "offset", "rotation")]
        state = (packet.root, sheet, packet["Interior"].tobytes(), spaces)
        if self._still is None or self._still[0] != state:
            canvas = Canvas(sheet.width, sheet.height)
            self._paint(canvas, place(packet, self._blobs, eye, detail, moving=False), sheet)
            self._still = (state, canvas)
        canvas = self._still[1].copy()
        self._paint(canvas, place(packet, self._blobs, eye, still=False), sheet)
        return canvas.pixels()

    def _paint(self, canvas: Canvas, frame: Frame, sheet: Sheet) -> None:
        # Render space's X, Z and Y become the canvas's x, y and height.
        to_canvas = np.eye(4)[[0, 2, 1]] * sheet.width / sheet.span
        to_canvas[:, 3] = (sheet.width / 2, sheet.height / 2, 0) - to_canvas[:, :3] @ frame.viewpoint.offset
        everything = to_canvas @ frame.matrices
        for index, look in enumerate(frame.looks):
            chosen = (frame.look_indices == index) & np.isfinite(everything).all(axis=(1, 2))
            if chosen.any() and look.model:
                self._paint_model(canvas, look.model, everything[chosen], frame.colors[chosen, :3].astype(np.float64))

    def _paint_model(self, canvas: Canvas, name: str, matrices: Floats, tints: Floats) -> None:
        model = self._blobs.get(name, "model")
        low, high = model.first("ModelInfo")["bounds"].reshape(2, 3)
        middles, reaches = matrices @ np.append((low + high) / 2, 1), np.abs(matrices[:, :, :3]) @ ((high - low) / 2)
        half = np.array([canvas.width, canvas.height]) / 2
        is_in_sight = (np.abs(middles[:, :2] - half) <= reaches[:, :2] + half).all(axis=1)
        is_dot = 2 * reaches[:, :2].max(axis=1) < _DOT_PIXELS
        canvas.dots((middles + reaches * (0, 0, 1))[is_dot], tints[is_dot])
        if (shown := is_in_sight & ~is_dot).any():
            for part in model["Part"]:
                self._paint_part(canvas, part, matrices[shown] @ part["model_from_mesh"].reshape(4, 4).T, tints[shown])

    def _paint_part(self, canvas: Canvas, part: np.void, matrices: Floats, tints: Floats) -> None:
        pixels_per_unit = np.linalg.norm(matrices[:, :, :3], axis=1).max()
        mesh = self._blobs.mesh(blob_name(part["mesh"]), tolerance=1 / max(pixels_per_unit, 1e-30))
        if mesh.indices.shape[1] != 3 or len(mesh.indices) == 0:
            return
        material = self._blobs.get(blob_name(part["material"]), "material").first("Material")
        paints = material["base_color"][:3] * (
            mesh.colors[mesh.indices, :3].mean(axis=1) / 65535 if len(mesh.colors) else 1
        )
        step = max(_BATCH_TRIANGLES // len(mesh.indices), 1)
        for batch in (slice(first, first + step) for first in range(0, len(matrices), step)):
            linear, moves = matrices[batch, :, :3], matrices[batch, None, :, 3]
            corners = (mesh.positions @ linear.transpose(0, 2, 1) + moves)[:, mesh.indices]
            normals = np.cross(corners[:, :, 1] - corners[:, :, 0], corners[:, :, 2] - corners[:, :, 0])
            normals *= np.sign(normals[:, :, 2:] if material["flags"] & 2 else np.linalg.det(linear)[:, None, None])
            # Without the faces that look down, a room shows its floor.
            upward = normals[:, :, 2] > 1e-9
            light = 0.25 + 0.6 * (normals[upward] @ _LIGHT / np.linalg.norm(normals[upward], axis=1)).clip(0)
            colors = np.broadcast_to(tints[batch, None] * paints, normals.shape)[upward]
            canvas.triangles(corners[upward], colors * light[:, None] + material["emissive"])
