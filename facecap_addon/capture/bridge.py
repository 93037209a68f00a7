"""Carries a source's samples to another computer: the server beside the sensor, the source beside Blender."""

import secrets
import socket
from dataclasses import asdict, replace
from select import select
from time import sleep

import numpy as np

from ..core.clock import DeviceClock, now
from ..core.network import resolve
from ..core.status import STARTING, SourceError, Status
from ..core.streams import BODY, FACE, PICTURE, PREVIEW, Stream
from ..core.vocabularies import KINECT_V2
from ..formats.record import Note
from ..sources.base import SourceSettings
from .door import Door, greeting
from .link import Link

_BACKLOG = 20_000
"""Minutes of samples: a take on the far side must survive a stalled network."""
_HEARTBEAT_SECONDS = 1.0
_SILENCE_SECONDS = 15.0
_RETRY_SECONDS = 0.5
_BLOCKS_TO_MISS_A_BODY = 60
NO_BODIES = "The bridge sends no bodies. Start it with `facecap bridge --body`"
_OTHER_TRACKER = "The bridge runs another tracker. Start it with `facecap bridge --tracker {}`"


def new_pairing_code() -> str:
    return f"{secrets.randbelow(10**6):06}"


def status_note(status: Status) -> Note:
    return {"type": "status", "status": asdict(status)}


def tracker_of(face: Stream) -> str:
    """Which of the Kinect's trackers gave these samples."""
    return "depth" if KINECT_V2.keys().isdisjoint(face.channels) else "units"


def _smaller(preview: Stream) -> Stream:
    return preview.with_values(preview.values[:, ::2, ::2])


class BridgeServer:
    def __init__(self, bind: str, port: int, code: str, preview: bool = False) -> None:
        """The link is not encrypted, so pictures of the performer are sent only with `preview`."""
        self._withheld = (PICTURE,) if preview else (PICTURE, PREVIEW)
        try:
            self._door = Door((bind, port), code, _BACKLOG, pause_after_refusal=1.0)
        except OSError as error:
            raise SourceError.cannot_listen(bind, port, error) from error
        self._clients: list[Link] = []
        self._told: tuple[Status | None, float] = (None, 0.0)

    def send(self, note: Note) -> None:
        for client in self._clients:
            client.send(note)

    def publish(self, streams: list[Stream], status: Status) -> list[Note]:
        """Returns the lessons that have come for the source."""
        streams = [_smaller(one) if one.name == PREVIEW else one for one in streams if one.name not in self._withheld]
        lessons = []
        if newcomer := self._door.admit():
            self._clients.append(newcomer)
        tell = newcomer or status != self._told[0] or now() > self._told[1] + _HEARTBEAT_SECONDS
        if tell:
            self._told = status, now()
        for client in self._clients:
            if tell:
                client.send(status_note(status))
            for stream in streams:
                if stream.name != PREVIEW or client.is_keeping_up:
                    client.send(stream)
            client.flush()
            lessons += [note for note in client.receive_notes() if note["type"] == "lesson"]
        self._clients = [client for client in self._clients if client.is_open]
        return lessons

    def close(self) -> None:
        self._door.close()
        for client in self._clients:
            client.close()


class BridgeSource:
    """Keeps trying, so that a bridge may start late, or drop and return."""

    def __init__(self, settings: SourceSettings) -> None:
        self._code = "".join(settings.code.split())
        if not settings.host or not self._code:
            raise SourceError("no_address", "No bridge address or code", "Type both as `facecap bridge` shows them")
        self._address = resolve(settings.host, settings.port)
        self._status = STARTING
        self._wants_body = settings.body
        self._blocks_since_body = 0
        self._wanted_tracker = self._tracker = settings.tracker
        self._lesson: Note = {}
        """All that the far side should know, for whenever it has let us in."""
        self._is_admitted = False
        self._reports: list[Note] = []
        self._link: Link | None = None
        self._clock = DeviceClock()
        self._heard_at = self._retry_at = 0.0

    @property
    def status(self) -> Status:
        if self._wants_body and self._blocks_since_body >= _BLOCKS_TO_MISS_A_BODY:
            return replace(self._status, notes=(*self._status.notes, NO_BODIES))
        if self._wanted_tracker not in ("", self._tracker):
            return replace(self._status, notes=(*self._status.notes, _OTHER_TRACKER.format(self._wanted_tracker)))
        return self._status

    def learn(self, lesson: Note) -> None:
        self._lesson |= lesson
        if self._link and self._is_admitted:
            self._link.send(lesson)

    def reports(self) -> list[Note]:
        reports, self._reports = self._reports, []
        return reports

    def poll(self) -> list[Stream]:
        if self._link is None:
            self._connect()
            return []
        self._link.flush()
        select([self._link.socket], [], [], 0.005)
        streams = []
        for message in self._link.receive():
            self._heard_at = arrival = now()
            if isinstance(message, Stream) and message.name == PREVIEW:
                streams.append(replace(message, times=np.array([arrival])))
            elif isinstance(message, Stream):
                if message.name == FACE:
                    self._tracker = tracker_of(message)
                times = [self._clock.local_time(stamp, arrival) for stamp in message.times.tolist()]
                streams.append(replace(message, times=np.array(times)))
                self._blocks_since_body = 0 if message.name == BODY else self._blocks_since_body + 1
            else:
                self._take_note(message)
        if not self._link.is_open or now() > self._heard_at + _SILENCE_SECONDS:
            self._give_up("The bridge went away")
        return streams

    def _connect(self) -> None:
        if now() < self._retry_at:
            sleep(0.005)
            return
        try:
            self._link = Link(socket.create_connection(self._address, timeout=1))
        except OSError:
            self._give_up(f"No bridge answers at {self._address[0]}, port {self._address[1]}")
        else:
            self._link.send(greeting(self._code))
            self._heard_at = now()

    def _take_note(self, note: Note) -> None:
        if note["type"] == "status":
            self._status = replace(Status(**note["status"]), fatal=False)
            if self._link and self._lesson and not self._is_admitted:
                self._link.send(self._lesson)
            self._is_admitted = True
        elif note["type"] == "report" and note.get("key") == self._lesson.get("key"):
            self._lesson["identity"] = note["identity"]
            self._reports.append(note)
        elif note["type"] == "refused" and note.get("reason") == "version":
            raise SourceError("bridge_version", "The bridge has another version", "Update FaceCap on both computers")
        elif note["type"] == "refused":
            raise SourceError("wrong_code", "Wrong pairing code", "Type the code that `facecap bridge` shows")

    def _give_up(self, message: str) -> None:
        self.close()
        self._retry_at = now() + _RETRY_SECONDS
        remedy = "Run `facecap bridge` on the Windows PC, and check its address and firewall"
        self._status, self._blocks_since_body = Status("no_bridge", message, remedy), 0

    def close(self) -> None:
        if self._link:
            self._link.close()
        self._link, self._is_admitted = None, False
