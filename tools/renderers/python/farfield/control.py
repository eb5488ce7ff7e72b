"""The control socket: commands, queries, input and lockstep."""

import contextlib
import json
import os
import socket
import time
import uuid
from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from . import discovery
from .errors import FormatError, NotRunning, Refused
from .limits import ATTACH_INTERVAL, CONTROL_VERSION, MAX_ATTEMPTS, MAX_MESSAGE_BYTES, MAX_UNREAD_MESSAGES
from .reader import Reader
from .spaces import Viewpoint

Message = dict[str, Any]

#: The requests that set up a connection's state, and so are repeated after reconnecting.
_SESSION_OPS = ("join", "subscribe", "view")


@dataclass(frozen=True)
class Stepped:
    """The result of one lockstep turn."""

    timeline: int
    tick: int
    #: The state hash after the last tick.
    hash: str
    #: The result of each action.
    actions: list[Any]
    #: The result of each query, or None for one that failed.
    queries: list[Any]
    events: list[Message]
    events_left_out: int


class Control:
    """A client of a world's control socket. It connects when first used, and again after a restart.

    It waits `patience` seconds for a world that isn't there before it raises `NotRunning`, and `timeout` seconds for a
    reply before it raises `TimeoutError`. Arguments may hold numpy arrays.
    """

    def __init__(
        self,
        name: str | None = None,
        runtime_dir: str | Path | None = None,
        *,
        kind: str = "python",
        patience: float = 15,
        timeout: float = 60,
    ) -> None:
        self.folder = discovery.world_folder(name, runtime_dir)
        self.kind, self.patience, self.timeout = kind, patience, timeout
        #: As of the last reply.
        self.timeline = self.tick = 0
        #: Events that were dropped because too many waited.
        self.dropped = 0
        self._socket: socket.socket | None = None
        self._received = bytearray()
        self._unread: deque[Message] = deque(maxlen=MAX_UNREAD_MESSAGES)
        self._session: dict[str, Message] = {}
        self._last_id = 0

    def call(self, op: str, /, **arguments: Any) -> Any:
        """Makes a request and returns its result, or raises `Refused`.

        If the simulation dies meanwhile, the request is sent again with the same idempotency key, so a world that keeps
        a journal applies it only once.
        """
        request = {"key": uuid.uuid4().hex, **arguments, "op": op}
        for _ in range(MAX_ATTEMPTS):
            try:
                self._connect()
                result = self._exchange(request)
            except ConnectionError:
                self.close()
                continue
            self._record_session_state(op, arguments)
            return result
        raise NotRunning(f"{MAX_ATTEMPTS} simulations in a row hung up on `{op}`")

    def post(self, op: str, /, **arguments: Any) -> None:
        """Sends a request without waiting for a reply, as for input. It is lost if the simulation has just died.

        If the request is refused, `receive` returns the refusal.
        """
        self._record_session_state(op, arguments)
        try:
            self._connect()
            self._send({**arguments, "op": op, "quiet": True})
            # The simulation disconnects a client that doesn't read its replies.
            while message := self._read(0):
                self._enqueue(message)
        except ConnectionError:
            self.close()

    def step(
        self,
        ticks: int = 1,
        actions: Iterable[Mapping[str, Any]] = (),
        queries: Iterable[Mapping[str, Any]] = (),
        events: Iterable[str] = (),
    ) -> Stepped:
        """Applies all the actions or none, runs the ticks unpaced, answers the queries and leaves the world paused.

        Once it returns, a reader's next packet shows the last of those ticks.
        """
        result = self.call("step", ticks=ticks, actions=list(actions), queries=list(queries), events=list(events))
        parts = (result[key] for key in ("hash", "actions", "queries", "events", "events_left_out"))
        return Stepped(self.timeline, self.tick, *parts)

    def receive(self, timeout: float = 0) -> Message | None:
        """Returns the next subscribed event or refusal of a posted request, or None after `timeout` seconds."""
        if not self._unread:
            try:
                self._connect()
                if message := self._read(timeout):
                    self._enqueue(message)
            except ConnectionError:
                self.close()
        return self._unread.popleft() if self._unread else None

    def report(self, reader: Reader, viewpoint: Viewpoint, detail: float) -> None:
        """Reports a renderer's viewpoint and how far it has read. Call it about twice a second."""
        if packet := reader.packet:
            self.post("view", space=viewpoint.space, position=viewpoint.position(packet.cell_size), detail=detail)
            self.post("progress", timeline=packet.timeline, tick=packet.tick, read=reader.read, skipped=reader.skipped)

    def close(self) -> None:
        """Disconnects, which releases the player's keys."""
        if self._socket:
            self._socket.close()
        self._socket = None
        self._received.clear()

    def __enter__(self) -> "Control":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _record_session_state(self, op: str, arguments: Message) -> None:
        if op in _SESSION_OPS:
            self._session[op] = {**arguments, "op": op}
        elif op == "leave" and arguments.get("player") in (None, self._session.get("join", {}).get("player")):
            self._session.pop("join", None)

    def _connect(self) -> None:
        if self._socket:
            return
        deadline = time.monotonic() + self.patience
        while True:
            try:
                self._socket = self._open_socket()
                break
            except NotRunning:
                if time.monotonic() >= deadline:
                    raise
                time.sleep(ATTACH_INTERVAL)
        self._exchange({"op": "hello", "kind": self.kind, "pid": os.getpid(), "version": CONTROL_VERSION})
        for request in self._session.values():
            # The world may have been replaced by one that lacks this space or kind of event.
            with contextlib.suppress(Refused):
                self._exchange(request)

    def _open_socket(self) -> socket.socket:
        manifest, lease = discovery.find(self.folder)
        lease.close()
        connection = socket.socket(socket.AF_UNIX)
        connection.settimeout(self.timeout)
        if error := connection.connect_ex(manifest.socket):
            connection.close()
            raise NotRunning(f"can't connect to {manifest.socket}: {os.strerror(error)}")
        return connection

    def _exchange(self, request: Message) -> Any:
        self._last_id += 1
        self._send({**request, "id": self._last_id})
        deadline = time.monotonic() + self.timeout
        while reply := self._read(max(deadline - time.monotonic(), 0)):
            # A request that is too large to read, or a client that is rejected, gets an error without an id.
            is_rejected = reply.get("id") is None and reply.get("error", {}).get("code") in ("too_large", "busy")
            if reply.get("id") == self._last_id or is_rejected:
                self.timeline, self.tick = reply["timeline"], reply["tick"]
                if error := reply.get("error"):
                    raise Refused(error["code"], error["message"])
                return reply.get("result")
            if reply.get("id") is None:
                self._enqueue(reply)
        raise TimeoutError(f"the simulation didn't answer `{request['op']}` within {self.timeout} s")

    def _enqueue(self, message: Message) -> None:
        self.dropped += len(self._unread) == MAX_UNREAD_MESSAGES
        self._unread.append(message)

    def _send(self, request: Message) -> None:
        assert self._socket
        line = json.dumps(request, allow_nan=False, default=_to_json).encode() + b"\n"
        self._socket.settimeout(self.timeout)
        try:
            self._socket.sendall(line)
        except TimeoutError:
            # Part of the line may have been sent, which would corrupt every later request.
            self.close()
            raise

    def _read(self, timeout: float) -> Message | None:
        assert self._socket
        self._socket.settimeout(timeout)
        while (end := self._received.find(b"\n")) < 0:
            if len(self._received) > MAX_MESSAGE_BYTES:
                self.close()
                raise FormatError(f"a message from the simulation is longer than {MAX_MESSAGE_BYTES} bytes")
            try:
                more = self._socket.recv(1 << 18)
            except (TimeoutError, BlockingIOError):
                return None
            if not more:
                raise ConnectionResetError("the simulation hung up")
            self._received += more
        message: Message = json.loads(self._received[:end])
        del self._received[: end + 1]
        return message


def _to_json(value: object) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a request can't hold a {type(value).__name__}")
