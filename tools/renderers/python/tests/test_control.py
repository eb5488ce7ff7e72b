"""Tests of the control client against a real simulation."""

import numpy as np
from support import DEADLINE, WorldTest

from farfield import Refused

BALL = {"op": "get", "entity": "ball"}


class ControlTest(WorldTest):
    def test_lockstep_acts_ticks_and_answers_and_the_next_packet_shows_it(self) -> None:
        push = {"op": "impulse", "entity": "ball", "linear": np.array([0, 0, 6.0])}
        hashes = []
        for _ in range(2):
            self.control.call("reset", seed=7)
            for turn in range(1, 4):
                stepped = self.control.step(20, actions=[push], queries=[BALL])
                # Each push adds 3 m/s to 2 kg, and each turn lasts a third of a second.
                z = 2 + turn * (turn + 1) / 2
                self.assertAlmostEqual(stepped.queries[0]["position"][2], z, places=6)
                packet = self.reader.poll()
                assert packet
                self.assertEqual((packet.timeline, packet.tick), (stepped.timeline, 20 * turn))
                self.assertAlmostEqual(packet.instances["offset"][0, 2], z, places=4)
                hashes.append(stepped.hash)
        self.assertEqual((hashes[:3], len(set(hashes))), (hashes[3:], 3))

    def test_events_come_in_a_step_and_to_a_subscriber(self) -> None:
        self.control.call("subscribe", events=["contact_began"])
        drop = {"op": "set", "entity": "ball", "velocity": [0, -6, 0]}
        (gathered,) = self.control.step(40, actions=[drop], events=["contact_began"]).events
        self.assertEqual(self.control.receive(DEADLINE), gathered)
        self.assertIsNone(self.control.receive())

    def test_a_refusal_has_its_code_and_leaves_the_connection_usable(self) -> None:
        with self.assertRaisesRegex(Refused, "bal") as refusal:
            self.control.step(actions=[{"op": "remove", "entity": "bal"}])
        self.assertEqual(refusal.exception.code, "not_found")
        with self.assertRaises(Refused) as refusal:
            self.control.call("hud", text="x" * (2 << 20))
        self.assertEqual(refusal.exception.code, "too_large")
        self.control.post("remove", entity="nobody")
        self.assertEqual((self.control.receive(DEADLINE) or {})["error"]["code"], "not_found")
        self.assertEqual(self.control.step().tick, 1)
