"""Tests of the packet reader against a real simulation."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
from support import DEADLINE, WorldTest, wait_for

from farfield import Control, NotRunning, Reader, VersionError, Viewpoint, place


class ReaderTest(WorldTest):
    def test_moving_and_static_instances_are_placed_from_the_cameras_cell(self) -> None:
        packet = self.packet()
        self.assertEqual((packet.tick, packet.paused, packet.cell_size), (0, True, 256))
        self.assertEqual(packet.instances["offset"].tolist(), [[3.25, 3, 2]])
        frame = place(packet, self.reader.blobs)
        self.assertEqual(frame.viewpoint, Viewpoint(0, (156_250, 0, -1), (0, 10, 255.5)))
        self.assertEqual(sorted(frame.positions.tolist()), [[-6, 1, 249.5], [0, -0.5, 255.5], [3.25, 3, 258]])

        (shed,) = (row for row, look in enumerate(frame.look_indices) if frame.looks[look].asset == "yard/shed")
        self.assertEqual(f"#{frame.ids[shed]}", self.control.call("get", entity="shed")["id"])
        self.assertEqual(frame.colors[shed].tolist(), [0, 0, 1, 1])
        part = self.reader.blobs.get(frame.looks[frame.look_indices[shed]].model, "model").first("Part")
        mesh = self.reader.blobs.mesh(part["mesh"].tobytes().hex())
        corners = mesh.positions[mesh.indices] @ frame.matrices[shed, :3, :3].T
        self.assertAlmostEqual(np.linalg.det(corners).sum() / 6, 4 * 2 * 2, places=4)

    def test_text_arrives_whole(self) -> None:
        words = "größer " * 40
        self.control.call("hud", text=words)
        self.assertEqual(self.packet(lambda packet: packet.hud()).hud(), words)

    def test_a_reader_and_a_client_reconnect_after_the_simulation_is_killed(self) -> None:
        player = self.control.call("join", player="ada")["player"]
        before = self.control.step(7)
        old = self.packet(lambda packet: packet.tick == 7)
        self.sim.kill()
        wait_for("the reader to notice", lambda: not (self.reader.poll() or self.reader.is_attached))
        self.assertEqual(len(place(old, self.reader.blobs).ids), 3)
        with self.assertRaises(NotRunning):
            Control("default", self.folder, patience=0).call("hash")

        sim = self.simulate()
        self.assertEqual(self.control.step(3).tick, before.tick + 3)
        (client,) = self.control.call("inspect")["clients"]
        self.assertEqual((client["player"], self.control.call("players")["players"][0]["id"]), ("ada", player))
        self.assertEqual(self.packet(lambda packet: packet.tick == 10).sim_pid, sim.pid)

    def test_the_segment_outlasts_a_python_reader(self) -> None:
        segment = Path("/dev/shm" + self.control.call("inspect")["segment"])
        script = f"import farfield; assert farfield.Reader().wait({DEADLINE})"
        # Capturing the output waits for whatever the reader started too, such as a resource tracker.
        subprocess.run([sys.executable, "-c", script], env=self.environment, capture_output=True, check=True)
        self.assertTrue(segment.exists())
        self.assertEqual(self.packet().tick, 0)

        # As a control, Python's own wrapper does unlink the segment at exit.
        script = f"from multiprocessing.shared_memory import SharedMemory; SharedMemory('{segment.name}')"
        subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
        self.assertFalse(segment.exists())

    def test_a_torn_packet_is_counted_and_never_returned(self) -> None:
        data = self.packet().data
        with Path("/dev/shm" + self.control.call("inspect")["segment"]).open("r+b") as segment:
            content, start = segment.read(), 0
            while (start := content.find(data[:8], start + 1)) > 0:
                segment.seek(start + len(data) - 1)
                segment.write(b"\xee")
        with Reader("default", self.folder) as reader:
            self.assertEqual((reader.poll(), reader.rejected), (None, 1))
            self.control.step()
            self.assertEqual(wait_for("a good packet", reader.poll).tick, 1)

    def test_another_major_version_is_refused_with_both_named(self) -> None:
        self.packet()
        manifest = self.folder / "default" / "manifest.json"
        manifest.write_text(json.dumps({"format": {"major": 7, "minor": 2}}))
        with Reader("default", self.folder) as reader, self.assertRaisesRegex(VersionError, r"7\.2.*1\.\d"):
            reader.poll()
