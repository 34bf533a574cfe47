"""The standard Heart Rate service."""

import struct
from collections.abc import Callable

from bleak.uuids import normalize_uuid_16

from drivers.ble.radio import Link
from drivers.readings import HeartRatePacket

SERVICE, MEASUREMENT = normalize_uuid_16(0x180D), normalize_uuid_16(0x2A37)
WIDE, CONTACT, SENSES_CONTACT, ENERGY, RR = 1, 2, 4, 8, 16
SILENCE_S = 15


def decode(data: bytes) -> HeartRatePacket | None:
    """None for a packet that is shorter than its flags promise."""
    flags = data[0] if data else 0
    head = struct.Struct("<x" + ("H" if flags & WIDE else "B") + ("H" if flags & ENERGY else ""))
    if len(data) < head.size:
        return None
    bpm, *energy = head.unpack_from(data)
    beats = (len(data) - head.size) // 2 if flags & RR else 0
    return HeartRatePacket(
        bpm=bpm,
        contact=bool(flags & CONTACT) if flags & SENSES_CONTACT else None,
        rr_ms=[raw * 1000 / 1024 for raw in struct.unpack_from(f"<{beats}H", data, head.size)],
        energy_kj=energy[0] if energy else None,
    )


async def stream(
    link: Link, on_packet: Callable[[HeartRatePacket], None], on_battery: Callable[[int | None], object]
) -> None:
    """Until the strap hangs up or falls silent."""

    def received(data: bytes) -> None:
        if packet := decode(data):
            on_packet(packet)

    await link.subscribe(MEASUREMENT, received)
    on_battery(await link.battery())
    await link.until_quiet(SILENCE_S)
