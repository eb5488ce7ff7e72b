"""A depth-buffered software rasteriser, vectorised over arrays of triangles."""

import numpy as np
import numpy.typing as npt

from ..container import Floats

Pixels = npt.NDArray[np.uint8]

#: The most pixels that are filled in one batch, which bounds memory use.
_BATCH_PIXELS = 1 << 21
#: The depth resolution in steps per pixel width, and the largest depth that fits beside a colour.
_HEIGHT_STEPS, _MAX_HEIGHT = 1024, 2**38


class Canvas:
    """Each pixel is one integer with its height in the bits above its colour, so a maximum is the depth test.

    Points are x and y in pixels from the top left, and a height in the same unit. Colours are linear RGB.
    """

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self.keys = np.full(width * height, np.iinfo(np.int64).min + 0x14181E, np.int64)

    def copy(self) -> "Canvas":
        other = Canvas(self.width, self.height)
        other.keys[:] = self.keys
        return other

    def pixels(self) -> Pixels:
        """Returns the image as rows of sRGB pixels."""
        return self.keys.view(np.uint8).reshape(self.height, self.width, 8)[:, :, 2::-1]

    def dots(self, points: Floats, colors: Floats) -> None:
        """Draws N points, two pixels wide."""
        inside = ((points[:, :2] >= 0) & (points[:, :2] < (self.width - 1, self.height - 1))).all(axis=1)
        x, y = points[inside, :2].astype(np.intp).T
        for step in (0, 1, self.width, self.width + 1):
            self._plot(y * self.width + x + step, points[inside, 2], _packed(colors[inside]))

    def triangles(self, corners: Floats, colors: Floats) -> None:
        """Fills triangles, given as an N × 3 × 3 array of corners. None may be edge-on."""
        limits = (self.width, self.height)
        low, high = (np.ceil(end[:, :2] - 0.5).clip(0, limits) for end in (corners.min(axis=1), corners.max(axis=1)))
        areas = (high - low).prod(axis=1)
        shown = np.flatnonzero(areas > 0)
        for batch in np.split(shown, np.flatnonzero(np.diff(areas[shown].cumsum() // _BATCH_PIXELS)) + 1):
            self._fill(corners[batch], _packed(colors[batch]), low[batch, 1], high[batch, 1])

    def _fill(self, corners: Floats, colors: npt.NDArray[np.int64], tops: Floats, bottoms: Floats) -> None:
        owners, rows = _expand_ranges(tops, bottoms)
        starts, ends = corners[owners], np.roll(corners, 1, axis=1)[owners]
        with np.errstate(divide="ignore", invalid="ignore"):
            along = (rows[:, None] + 0.5 - starts[:, :, 1]) / (ends - starts)[:, :, 1]
            crossings = starts[:, :, 0] + along * (ends - starts)[:, :, 0]
        crosses = (along >= 0) & (along <= 1)
        left, right = (
            np.where(crosses, crossings, np.inf).min(axis=1),
            np.where(crosses, crossings, -np.inf).max(axis=1),
        )
        spans, columns = _expand_ranges(
            np.ceil(left - 0.5).clip(0, self.width), np.ceil(right - 0.5).clip(0, self.width)
        )

        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        slopes, first = (-normals[:, :2] / normals[:, 2:])[owners], starts[:, 0]
        at_left_edge = first[:, 2] + slopes[:, 0] * (0.5 - first[:, 0]) + slopes[:, 1] * (rows + 0.5 - first[:, 1])
        heights = at_left_edge[spans] + slopes[spans, 0] * columns
        self._plot((rows * self.width)[spans] + columns, heights, colors[owners][spans])

    def _plot(self, indices: npt.NDArray[np.intp], heights: Floats, colors: npt.NDArray[np.int64]) -> None:
        steps = np.nan_to_num(heights * _HEIGHT_STEPS).clip(-_MAX_HEIGHT, _MAX_HEIGHT).astype(np.int64)
        np.maximum.at(self.keys, indices, steps << 24 | colors)


def _expand_ranges(starts: Floats, ends: Floats) -> tuple[npt.NDArray[np.intp], npt.NDArray[np.intp]]:
    """Returns the index of its range for every integer in the ranges from `starts` to `ends`, and those integers."""
    counts = (ends - starts).clip(0).astype(np.intp)
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (starts.astype(np.intp) - (counts.cumsum() - counts))[owners]


def _packed(colors: Floats) -> npt.NDArray[np.int64]:
    channels = (np.nan_to_num(colors).clip(0, 1) ** (1 / 2.2) * 255).round().astype(np.int64)
    packed: npt.NDArray[np.int64] = channels[:, 0] << 16 | channels[:, 1] << 8 | channels[:, 2]
    return packed
