"""Tests of the map renderer."""

import subprocess
import sys
import zlib

import numpy as np
from support import WorldTest


class MapTest(WorldTest):
    def draw(self) -> dict[str, list[int]]:
        """Returns the left, top, right and bottom of the red, green and blue areas, at 4 pixels to the metre."""
        command = [sys.executable, "-m", "farfield.map", "--size", "120x100", "--span", "30", "--out", "map.png"]
        subprocess.run(command, cwd=self.folder, env=self.environment, check=True)
        rows = zlib.decompress((self.folder / "map.png").read_bytes().partition(b"IDAT")[2][:-16])
        pixels = np.frombuffer(rows, np.uint8).reshape(100, -1)[:, 1:].reshape(100, 120, 3)
        boxes = {}
        for channel, name in enumerate(["red", "green", "blue"]):
            y, x = np.nonzero(pixels[:, :, channel] > 100)
            boxes[name] = [x.min(), y.min(), x.max() + 1, y.max() + 1]
        return boxes

    def test_it_shows_the_world_from_above_as_it_moves(self) -> None:
        self.packet()
        yard, shed = [20, 10, 100, 90], [28, 22, 44, 30]
        self.assertEqual(self.draw(), {"green": yard, "blue": shed, "red": [69, 56, 77, 64]})
        self.control.call("set", entity="ball", position=[40_000_000, 3, -5.5])
        self.assertEqual(self.draw(), {"green": yard, "blue": shed, "red": [56, 26, 64, 34]})
