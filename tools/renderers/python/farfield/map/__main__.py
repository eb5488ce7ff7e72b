"""Shows a live map of a running Farfield world, from straight above."""

import argparse
import re
import struct
import sys
import zlib
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from .. import Control, FarfieldError, Packet, Reader
from .rasteriser import Pixels
from .renderer import SPANS, MapRenderer, MapView

_MAX_SIDE = 4096
_TIMEOUT_SECONDS = 60
#: The exit code that tells the launcher that a renderer has no display, so that it isn't restarted.
_EXIT_NO_GRAPHICS = 69


def main() -> None:
    parser = argparse.ArgumentParser(prog="farfield-map", description=__doc__)
    parser.add_argument("--name", help="which running world")
    parser.add_argument("--span", type=_span, metavar="METRES", help="how much it shows from side to side")
    parser.add_argument("--size", type=_size, default=(800, 600), metavar="WxH", help="in pixels")
    parser.add_argument("--out", type=Path, metavar="MAP.png", help="save one map, without a display")
    arguments = parser.parse_args()
    with Reader(arguments.name) as reader, Control(arguments.name, kind="renderer", patience=0, timeout=5) as control:
        try:
            if arguments.out:
                arguments.out.write_bytes(_png(_loaded_map(reader, control, arguments.size, arguments.span)))
            else:
                _show(reader, control, arguments.size, arguments.span)
        except (FarfieldError, OSError) as error:
            sys.exit(f"error: {error}")
        except KeyboardInterrupt:
            pass


def _span(text: str) -> float:
    if not SPANS[0] <= float(text) <= SPANS[1]:
        raise argparse.ArgumentTypeError(f"give from {SPANS[0]:g} to {SPANS[1]:g} metres")
    return float(text)


def _size(text: str) -> tuple[int, int]:
    sides = re.fullmatch(r"(\d{1,4})x(\d{1,4})", text)
    if not sides or not all(2 <= int(side) <= _MAX_SIDE for side in sides.groups()):
        raise argparse.ArgumentTypeError(f"write one such as 800x600, from 2 to {_MAX_SIDE} a side")
    return int(sides[1]), int(sides[2])


def _show(reader: Reader, control: Control, size: tuple[int, int], span: float | None) -> None:
    try:
        import tkinter

        from .window import Window
    except ImportError:
        _exit_without_graphics("this Python has no Tk; install it (python3-tk on Debian)")
    try:
        window = Window(reader, control, size, span)
    except tkinter.TclError as error:
        _exit_without_graphics(f"can't open a window ({error}); set DISPLAY")
    window.run()


def _exit_without_graphics(problem: str) -> NoReturn:
    print(f"error: {problem}, or save a picture with --out", file=sys.stderr)
    sys.exit(_EXIT_NO_GRAPHICS)


def _loaded_map(reader: Reader, control: Control, size: tuple[int, int], span: float | None) -> Pixels:
    control.timeout = _TIMEOUT_SECONDS
    control.call("inspect")
    packet = _next_packet(reader)
    view = MapView.suggested(packet, *size)
    view = replace(view, span=span or view.span)
    eye, detail = view.eye(packet.cell_size)
    # The reply is sent after a packet that takes the view into account.
    control.call("view", space=eye.space, position=eye.position(packet.cell_size), detail=detail)
    packet = reader.poll() or packet
    while packet.loading:
        packet = _next_packet(reader)
    return MapRenderer(reader.blobs).draw(packet, view)


def _next_packet(reader: Reader) -> Packet:
    if packet := reader.wait(_TIMEOUT_SECONDS):
        return packet
    raise TimeoutError(f"no packet came for {_TIMEOUT_SECONDS} s")


def _png(pixels: Pixels) -> bytes:
    def chunk(kind: bytes, body: bytes) -> bytes:
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    header = struct.pack(">IIBBBBB", pixels.shape[1], pixels.shape[0], 8, 2, 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")


if __name__ == "__main__":
    main()
