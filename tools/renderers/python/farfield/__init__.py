"""Reads and controls a running Farfield world, using only mmap and numpy.

import farfield

with farfield.Reader() as reader:
    while packet := reader.wait(5):
        print(packet.tick, packet.instances["offset"].mean(axis=0))
"""

from .blobs import Blobs, Mesh
from .container import Container
from .control import Control, Stepped
from .errors import FarfieldError, FormatError, MissingBlob, NotRunning, Refused, VersionError
from .frame import Frame, Look, place
from .packet import Datum, OneShot, Packet
from .reader import Reader
from .spaces import Spaces, Viewpoint

__all__ = [
    "Blobs",
    "Container",
    "Control",
    "Datum",
    "FarfieldError",
    "FormatError",
    "Frame",
    "Look",
    "Mesh",
    "MissingBlob",
    "NotRunning",
    "OneShot",
    "Packet",
    "Reader",
    "Refused",
    "Spaces",
    "Stepped",
    "VersionError",
    "Viewpoint",
    "place",
]
