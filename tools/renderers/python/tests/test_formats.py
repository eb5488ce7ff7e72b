"""Tests of the record layouts, and of damaged packets."""

import random
import unittest
import warnings

import numpy as np
import protocol_page
from support import WorldTest

from farfield import FarfieldError, Packet, Spaces, Viewpoint, place
from farfield.records import SECTIONS


class RecordTest(unittest.TestCase):
    def test_each_record_matches_the_protocol_page(self) -> None:
        page = protocol_page.PAGE.read_text()
        listed = {name: (int(kind), int(size)) for kind, name, size, *_ in protocol_page.rows(page, "Sections")}
        self.assertEqual({name: (kind, record.itemsize) for name, (kind, record) in SECTIONS.items()}, listed)
        for name, (_, record) in SECTIONS.items():
            offsets = {field: int(offset) for offset, _, field, *_ in protocol_page.rows(page, name)} or {"value": 0}
            self.assertEqual({field: place[1] for field, place in (record.fields or {}).items()}, offsets, name)

    def test_sibling_spaces_are_related_without_going_through_the_root(self) -> None:
        records = np.zeros(4, SECTIONS["Space"][1])
        records["id"], records["parent"], records["rotation"] = [0, 1, 2, 3], [0, 0, 1, 1], [0, 0, 0, 1]
        records["cell"][1:] = [[2**60, 0, 0], [2**58, 0, 0], [2**58 + 1, 0, 0]]
        # A quarter turn about Y takes +X to -Z.
        records["rotation"][3] = [0, 0.5**0.5, 0, 0.5**0.5]
        spaces, cells = Spaces(records, 256), np.array([[1, 0, 0]])
        rotation, corners = spaces.corners(3, cells, Viewpoint(2)) or self.fail("both spaces are there")
        np.testing.assert_allclose([corners[0], rotation @ (1, 0, 0)], [[256, 0, -256], [0, 0, -1]], atol=1e-9)
        self.assertIsNone(spaces.corners(9, cells, Viewpoint(2)))


class DamagedPacketTest(WorldTest):
    def test_a_mutated_packet_is_placed_or_refused(self) -> None:
        good, rng, refused = self.packet().data, random.Random(7), 0
        for _ in range(600):
            data = bytearray(good)
            for _ in range(rng.randint(1, 4)):
                data[rng.randrange(len(data))] = rng.choice([0, 1, 0x7F, 0xFF, rng.randrange(256)])
            try:
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore", RuntimeWarning)
                    packet = Packet(bytes(data))
                    place(packet, self.reader.blobs), packet.hud(), packet.attributes(), packet.one_shots()
            except FarfieldError:
                refused += 1
        self.assertTrue(20 < refused < 580, refused)
