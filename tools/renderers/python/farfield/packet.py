"""The packet, which is a snapshot of one tick."""

import math
import struct
from dataclasses import dataclass

import numpy as np

from .container import Container, blob_name, require, text
from .limits import MAX_CELL_SIZE_LOG2
from .spaces import Spaces, Viewpoint

#: The value of an attribute or of a one-shot event.
Datum = bool | int | float | tuple[float, float, float] | str | None

EVERYONE = 0


@dataclass(frozen=True)
class OneShot:
    """An event that happened once."""

    number: int
    tick: int
    name: str
    value: Datum
    #: The entity that the event concerns, or 0.
    entity: int
    #: Where the event happened, if it has a position.
    place: Viewpoint | None


class Packet(Container):
    """A validated copy of a packet. It stays valid for as long as you keep it."""

    def __init__(self, data: bytes, sim_pid: int = 0) -> None:
        super().__init__(data)
        require(self.kind == "packet", f"it is a {self.kind}, and not a packet")
        info = self.first("PacketInfo")
        require(0 < info["tick_seconds"] < math.inf, "its tick length is out of range")
        require(info["cell_size_log2"] <= MAX_CELL_SIZE_LOG2, "its cell size is out of range")
        #: The process that wrote the packet. When it changes, discard any state derived from earlier packets.
        self.sim_pid = sim_pid
        self.timeline = int(info["timeline"])
        self.tick = int(info["tick"])
        self.tick_seconds = float(info["tick_seconds"])
        self.paused, self.replay, self.loading = (bool(int(info["flags"]) & flag) for flag in (1, 2, 4))
        #: The width of a cell, in metres.
        self.cell_size = float(1 << int(info["cell_size_log2"]))
        #: The name of the root node of the static content.
        self.root = blob_name(info["root"])
        #: The moving instances. Their offsets are relative to the cells of `groups`, which `place` accounts for.
        self.instances = self["Instance"]
        self.groups = self.checked_groups()
        self.spaces = Spaces(self["Space"], self.cell_size)

    def camera(self, player: int = EVERYONE) -> np.void | None:
        """Returns the `Camera` record of this player, or else the one for everyone."""
        cameras = self["Camera"]
        return next((camera for whose in (player, EVERYONE) for camera in cameras[cameras["player"] == whose]), None)

    def viewpoint(self, player: int = EVERYONE) -> Viewpoint:
        """Returns the position of this player's camera."""
        camera = self.camera(player)
        return Viewpoint() if camera is None else Viewpoint.of(camera)

    def hud(self, player: int = EVERYONE) -> str:
        """Returns the engine's notice, then the HUD text for everyone, then the player's own."""
        pieces = self["HudText"]
        wanted = dict.fromkeys([(EVERYONE, 1), (EVERYONE, 0), (player, 0)])
        chosen = (pieces["text"][(pieces["player"] == whose) & (pieces["kind"] == kind)] for whose, kind in wanted)
        return "\n".join("".join(map(text, run)) for run in chosen if len(run))

    def attributes(self) -> dict[int, dict[str, Datum]]:
        """Returns the game's named values, by entity id."""
        found: dict[int, dict[str, Datum]] = {}
        for record in self["Attribute"]:
            found.setdefault(int(record["id"]), {})[text(record["name"])] = _datum(record)
        return found

    def one_shots(self, after: int = -1) -> list[OneShot]:
        """Returns the recent events with numbers above `after`. Packets repeat each for two simulated seconds."""
        return [
            OneShot(
                number=int(record["number"]),
                tick=int(record["tick"]),
                name=text(record["name"]),
                value=_datum(record),
                entity=int(record["entity"]),
                place=Viewpoint.of(record) if record["flags"] & 1 else None,
            )
            for record in self["OneShot"]
            if int(record["number"]) > after
        ]


def _datum(record: np.void) -> Datum:
    value: bytes = record["value"].tobytes()
    x, y, z = struct.unpack_from("<3d", value)
    whole = int.from_bytes(value[:8], "little", signed=True)
    readings: dict[int, Datum] = {1: bool(whole), 2: whole, 3: x, 4: (x, y, z), 5: text(value)}
    return readings.get(int(record["kind"]))
