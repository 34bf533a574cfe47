"""Unlocking an Omron, and exchanging frames with it over its four channels."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial

from bleak.uuids import normalize_uuid_16

from drivers.ble.omron import frames
from drivers.ble.omron.frames import CLOSE, OPEN, READ, REPLY, WRITE, Frame
from drivers.ble.radio import RADIO_ERRORS, DeviceError, Link


def _uuids(*starts: str) -> list[str]:
    return [f"{start}-0002a5d5c51b" for start in starts]


SERVICE, UNLOCK = _uuids("ecbe3980-c9a2-11e1-b1bd", "b305b680-aee7-11e1-a730")
TO_CUFF = _uuids(
    "db5b55e0-aee7-11e1-965e", "e0b8a060-aee7-11e1-92f4", "0ae12b00-aee8-11e1-a192", "10e1ba60-aee8-11e1-89e5"
)
FROM_CUFF = _uuids(
    "49123040-aee8-11e1-a74d", "4d0bf320-aee8-11e1-a0d9", "5128ce60-aee8-11e1-b84b", "560f1420-aee8-11e1-8184"
)
KEYLESS_SERVICE = normalize_uuid_16(0xFE4A)  # newer models, whose memory is not read
CHANNEL_SIZE = 16

STORE_KEY, USE_KEY, PROGRAM = 0, 1, 2
# The bond is what keeps strangers out. Other open tools store this same key, so they go on working.
KEY = bytes.fromhex("deadbeaf12341234deadbeaf12341234")
PROGRAM_TRIES, PROGRAM_PAUSE_S = 10, 1.0
PATIENCE_S = (1.0, 1.5, 2.0, 3.0, 5.0, 5.0)  # for each try; a reply takes up to 0.4 s
STRAGGLERS_S = 0.2
# In this order, or the daemon gets there first, with the key that is refused.
PAIR_AGAIN = "start `cardiod pair`, and then hold its Bluetooth button until P blinks"


class Refused(DeviceError):
    pass


class Session:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._pieces: dict[int, bytes] = {}
        self._replies: asyncio.Queue[Frame | None] = asyncio.Queue()
        self._answers: asyncio.Queue[bytes] = asyncio.Queue()

    async def listen(self) -> None:
        for channel, uuid in enumerate(FROM_CUFF):
            await self._link.subscribe(uuid, partial(self._gather, channel))
        await self._link.subscribe(UNLOCK, self._answers.put_nowait)

    async def store_key(self) -> None:
        for _ in range(PROGRAM_TRIES):  # it refuses while its bonding finishes
            if await self._ask_lock(PROGRAM, bytes(len(KEY))) and await self._ask_lock(STORE_KEY, KEY):
                return
            await asyncio.sleep(PROGRAM_PAUSE_S)
        raise Refused(f"it did not take a key; {PAIR_AGAIN}")

    async def unlock(self) -> None:
        if not await self._ask_lock(USE_KEY, KEY):
            raise Refused(f"it refused the key, so it was paired with something else since; {PAIR_AGAIN}")

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        try:
            await self._exchange(Frame(OPEN, size=16), PATIENCE_S)
            yield
        finally:
            with suppress(*RADIO_ERRORS):  # a session left open leaves "Err" on the display
                await self._exchange(Frame(CLOSE), PATIENCE_S[:2])

    async def read(self, address: int, size: int) -> bytes:
        reply = await self._exchange(Frame(READ, address, size), PATIENCE_S)
        return reply.data or b"\xff" * size  # a bare reply: never written

    async def write(self, address: int, data: bytes) -> None:
        await self._exchange(Frame(WRITE, address, len(data), data), PATIENCE_S[-1:])

    async def _ask_lock(self, command: int, key: bytes) -> bool:
        for seconds in PATIENCE_S:
            await self._link.write(UNLOCK, bytes([command]) + key)
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    while (answer := await self._answers.get())[:1] != bytes([0x80 | command]):
                        pass
                return answer[1:2] == b"\0"
        raise TimeoutError

    async def _exchange(self, request: Frame, patience_s: tuple[float, ...]) -> Frame:
        encoded = request.encode()
        for tried, seconds in enumerate(patience_s):
            self._pieces.clear()
            for uuid, start in zip(TO_CUFF, range(0, len(encoded), CHANNEL_SIZE), strict=False):
                await self._link.write(uuid, encoded[start : start + CHANNEL_SIZE])
            if not (reply := await self._reply_to(request, seconds)):
                continue
            # A second "open" may be refused because the first was heard and only its reply was lost.
            if reply.type == REPLY | request.type or (tried and request.type == OPEN):
                return reply
            raise Refused(f"it refused to give its memory at {request.address:#06x}; check --model")
        raise TimeoutError

    async def _reply_to(self, request: Frame, seconds: float) -> Frame | None:
        """None if it is lost or damaged. Late replies to earlier requests are passed over."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while reply := await self._replies.get():
                    if reply.type == REPLY | CLOSE or _answers(reply, request):
                        return reply
                await asyncio.sleep(STRAGGLERS_S)  # or the rest of it would join the next reply
        return None

    def _gather(self, channel: int, piece: bytes) -> None:
        self._pieces[channel] = piece
        if first := self._pieces.get(0):
            channels = range(-(-first[0] // CHANNEL_SIZE))
            if all(each in self._pieces for each in channels):
                self._replies.put_nowait(frames.decode(b"".join(self._pieces[each] for each in channels)))
                self._pieces.clear()


def _answers(reply: Frame, request: Frame) -> bool:
    whole = request.type != READ or len(reply.data) in (0, request.size)
    return whole and (reply.type, reply.address) == (REPLY | request.type, request.address)
