"""Starts a real simulation for each test. `$FARFIELD` is the program, or else `farfield` on the path."""

import os
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from farfield import Control, Packet, Reader

T = TypeVar("T")

FARFIELD = os.environ.get("FARFIELD", "farfield")
#: The timeout in seconds. It is generous, so that a loaded machine still meets it.
DEADLINE = 90

#: A green yard 40,000 km out, with a red ball floating above it and a blue shed at its far left.
YARD = """
[world]
gravity = [0, 0, 0]

[camera]
position = [40_000_000, 10, -0.5]
pitch = -90
focus = 10

[[entity]]
position = [40_000_000, -0.5, -0.5]
shape = { box = [20, 1, 20] }
color = [0, 1, 0]

[[entity]]
name = "shed"
position = [39_999_994, 1, -6.5]
shape = { box = [4, 2, 2] }
color = [0, 0, 1]
asset = "yard/shed"

[[entity]]
name = "ball"
position = [40_000_003.25, 3, 2]
shape = { sphere = 1 }
color = [1, 0, 0]
body = "dynamic"
mass = 2
"""


def wait_for(what: str, probe: Callable[[], T | None]) -> T:
    """Polls until `probe` returns a true value, and returns it."""
    deadline = time.monotonic() + DEADLINE
    while not (found := probe()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.005)
    return found


class WorldTest(unittest.TestCase):
    """Gives each test a paused simulation of `YARD` with a save folder, a reader and a client."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        (self.folder / "yard.toml").write_text(YARD)
        self.environment = {**os.environ, "FARFIELD_RUNTIME_DIR": folder.name, "FARFIELD_NAME": "default"}
        self.reader = Reader("default", self.folder)
        self.control = Control("default", self.folder, patience=DEADLINE, timeout=DEADLINE)
        self.sim = self.simulate()
        self.addCleanup(self.control.close)
        self.addCleanup(self.reader.close)

    def simulate(self) -> subprocess.Popen[bytes]:
        command = [FARFIELD, "sim", "yard.toml", "--paused", "--save", "save"]
        sim = subprocess.Popen(command, cwd=self.folder, env={**self.environment, "FARFIELD_LOG": "error"})
        self.addCleanup(sim.wait)
        self.addCleanup(sim.terminate)
        return sim

    def packet(self, condition: Callable[[Packet], object] = lambda packet: not packet.loading) -> Packet:
        """Waits until the newest packet meets the condition, and returns it."""

        def newest() -> Packet | None:
            packet = self.reader.poll() or self.reader.packet
            return packet if packet and condition(packet) else None

        return wait_for("a packet", newest)
