"""The map in a Tk window."""

import contextlib
import time
import tkinter
from collections.abc import Callable
from dataclasses import replace

from .. import Control, FarfieldError, MissingBlob, Reader
from .renderer import MapRenderer, MapView

_FRAME_MS = 30
_REPORT_SECONDS = 0.5
_HELP = "drag or arrows: pan   wheel, + and -: zoom   Home: back to the camera   Esc: quit"


class Window:
    """The map's window. It keeps its last image while no simulation is running."""

    def __init__(self, reader: Reader, control: Control, size: tuple[int, int], span: float | None) -> None:
        self._reader, self._control, self._renderer = reader, control, MapRenderer(reader.blobs)
        #: This is None while the map follows the world's camera.
        self._panned: MapView | None = None
        self._span = span
        self._drawn: tuple[int, MapView] | None = None
        self._reported = 0.0
        self._pointer = (0, 0)

        self._root = tkinter.Tk(className="farfield-map")
        self._root.title(f"Farfield map: {reader.folder.name}")
        self._status = tkinter.Label(self._root, anchor="w", justify="left", width=1, bg="#14181e", fg="#d8dee6")
        self._status.pack(side="bottom", fill="x")
        self._image = tkinter.PhotoImage()
        self._area = tkinter.Canvas(self._root, width=size[0], height=size[1], bg="#14181e", highlightthickness=0)
        self._area.create_image(0, 0, image=self._image, anchor="nw")
        self._area.pack(fill="both", expand=True)
        self._bind_keys()

    def run(self) -> None:
        """Returns when the window is closed."""
        self._root.after(_FRAME_MS, self._frame)
        self._root.mainloop()

    def _bind_keys(self) -> None:
        actions: dict[str, Callable[[tkinter.Event], None]] = {
            "<Left>": lambda _: self._pan(-60, 0),
            "<Right>": lambda _: self._pan(60, 0),
            "<Up>": lambda _: self._pan(0, -60),
            "<Down>": lambda _: self._pan(0, 60),
            "<Button-1>": self._drag,
            "<B1-Motion>": self._drag,
            "<MouseWheel>": lambda event: self._zoom(0.8 if event.delta > 0 else 1.25),
            "<Home>": lambda _: self._reset_view(),
            "<Escape>": lambda _: self._root.destroy(),
        }
        actions |= dict.fromkeys(["<Button-4>", "<plus>", "<equal>"], lambda _: self._zoom(0.8))
        actions |= dict.fromkeys(["<Button-5>", "<minus>"], lambda _: self._zoom(1.25))
        for sequence, action in actions.items():
            self._root.bind(sequence, action)

    def _drag(self, event: tkinter.Event) -> None:
        if event.type == tkinter.EventType.Motion:
            self._pan(self._pointer[0] - event.x, self._pointer[1] - event.y)
        self._pointer = (event.x, event.y)

    def _pan(self, right: int, down: int) -> None:
        if (view := self._view()) and (packet := self._reader.packet):
            self._panned = view.panned(right, down, packet.cell_size)

    def _zoom(self, factor: float) -> None:
        if view := self._view():
            self._span = view.zoomed(factor).span

    def _reset_view(self) -> None:
        self._panned = self._span = None

    def _view(self) -> MapView | None:
        if not (packet := self._reader.packet):
            return None
        width, height = max(self._area.winfo_width(), 2), max(self._area.winfo_height(), 2)
        view = self._panned or MapView.suggested(packet, width, height)
        return replace(view, span=self._span or view.span, width=width, height=height)

    def _frame(self) -> None:
        try:
            status = self._refresh()
        except FarfieldError as error:
            status = str(error)
        self._status["text"] = f"{status}\n{_HELP}"
        self._root.after(_FRAME_MS, self._frame)

    def _refresh(self) -> str:
        self._reader.poll()
        packet, view = self._reader.packet, self._view()
        if not (packet and view and self._reader.is_attached):
            return f'waiting for the world "{self._reader.folder.name}"'
        if time.monotonic() - self._reported > _REPORT_SECONDS:
            self._reported = time.monotonic()
            with contextlib.suppress(FarfieldError, TimeoutError):
                self._control.report(self._reader, *view.eye(packet.cell_size))
        if self._drawn != (self._reader.read, view):
            with contextlib.suppress(MissingBlob):
                pixels = self._renderer.draw(packet, view)
                self._image.configure(data=b"P6 %d %d 255 " % (view.width, view.height) + pixels.tobytes())
                self._drawn = (self._reader.read, view)
        x, _, z = view.centre.position(packet.cell_size)
        tick = f"tick {packet.tick}{', paused' * packet.paused}{', loading' * packet.loading}"
        return f"{tick}   {len(packet.instances)} moving   x {x:,.1f}  z {z:,.1f}   {view.span:,.1f} m across"
