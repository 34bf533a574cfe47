"""Pairing: find out what a device is, bond with it if it is a cuff, and remember whose it is."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

from bleak.backends.device import BLEDevice
from bleak.backends.scanner import AdvertisementData

from agent.errors import Failure
from agent.intake import cuff
from agent.intake.cuff_visit import visit_cuff
from agent.intake.pairing_lock import reserved
from agent.store import devices
from agent.store.database import Store
from agent.store.devices import Device
from agent.store.people import Person
from agent.store.writer import Writer
from drivers.ble import bonding, discovery
from drivers.ble import cuff as standard
from drivers.ble.discovery import Kind
from drivers.ble.omron import cuff as omron
from drivers.ble.omron import models
from drivers.ble.omron.models import Model
from drivers.ble.radio import RADIO_ERRORS, Link, Radio, explain

if TYPE_CHECKING:
    from drivers.ble.bluez import AskPasskey

SEARCH_S = 30
KNOWN_MODELS = ", ".join(model.name for model in models.MODELS)
APP_WARNING = "Most cuffs keep one pairing: its phone app will stop working until you pair that again."


async def _no_passkey() -> None:
    return None


@dataclass(frozen=True, slots=True)
class Request:
    """`confirm` takes a question and its default answer. Without it nothing is asked."""

    address: str
    person: Person | None
    users: dict[int, Person] = field(default_factory=dict)
    shared: bool = False
    ask_passkey: AskPasskey = _no_passkey
    model: Model | None = None
    set_clock: bool = False
    with_watch: bool | None = None
    confirm: Callable[[str, bool], bool] | None = None
    tell: Callable[[str], None] = logging.getLogger(__name__).info


def model_named(text: str) -> Model:
    if model := models.named(text):
        return model
    raise Failure(
        f"The model {text!r} is not supported. The memory of these can be read: {KNOWN_MODELS}. "
        "Without --model, any other cuff is read through the standard service if it has that."
    )


async def pair(store: Store, radio: Radio, request: Request) -> Device:
    try:
        with reserved(store.folder, request.address):
            found, advertisement = await _find(radio, request.address)
            name = advertisement.local_name or request.address
            request = replace(request, model=_model(request, name))
            if request.confirm and (kind := discovery.kind_of(advertisement.service_uuids, name)):
                request = _asked(request, kind)
                found, _ = await _find(radio, request.address)  # BlueZ forgets it within 30 s
            async with (
                bonding.answering(radio, request.address, request.ask_passkey),
                radio.connect(found) as link,
            ):
                return await _adopt(store, radio, link, request, name)
    except RADIO_ERRORS as error:
        raise Failure(f"Pairing with {request.address} failed: {explain(error)}.") from None


async def unpair(store: Store, radio: Radio, address: str) -> str | None:
    """Its readings stay. Returns why BlueZ may still hold the bond, if it could not be told."""
    cuff.end_transfer(store, address, complete=False)
    known, trouble = devices.forget(store, address), None
    try:
        known |= await bonding.remove_bond(radio, address)  # also a stale one that another program made
    except RADIO_ERRORS as error:
        trouble = explain(error)
    if not known:
        raise Failure(f"{address} is not paired. `cardiod status` lists the devices.")
    return trouble


async def _find(radio: Radio, address: str) -> tuple[BLEDevice, AdvertisementData]:
    if found := await discovery.find(radio, address, SEARCH_S):
        return found
    raise Failure(
        f"{address} was not heard in {SEARCH_S} s. Put a strap on, or a cuff in pairing mode. "
        "Wake a cuff that is already paired only once `pair` is looking, or the daemon takes it first."
    )


def _model(request: Request, name: str) -> Model | None:
    given, advertised = request.model, models.advertised_as(name)
    if given and advertised and given != advertised:
        # No checksum would catch this, and one user's records could pass for the other's.
        if given.layout == advertised.layout and given.rings != advertised.rings:
            raise Failure(f"It says that it is a {advertised.name}, not a {given.name}. Leave out --model.")
        request.tell(f"It says that it is a {advertised.name}, but is read as a {given.name}, as you asked.")
    model = given or advertised
    if request.set_clock and not (model and model.clock_can_be_set):
        able = ", ".join(each.name for each in models.MODELS if each.clock_can_be_set)
        raise Failure(f"--set-clock is only for the models on which it is known to be safe: {able}.")
    return model


def _asked(request: Request, kind: Kind) -> Request:
    """With the answers to what it was not told."""
    confirm, answered = request.confirm, replace(request, confirm=None)
    if confirm is None:
        return request
    if kind == "strap":
        if request.with_watch is not None:
            return answered
        return replace(answered, with_watch=confirm("Do you also use this strap with a watch?", False))
    request.tell(APP_WARNING)
    if request.shared or request.users or (request.model and len(request.model.rings) > 1):
        return answered
    how = "" if request.model else ", without a user button to tell you apart"
    return replace(answered, shared=confirm(f"Does anyone else use this cuff{how}?", False))


async def _adopt(store: Store, radio: Radio, link: Link, request: Request, name: str) -> Device:
    kind = discovery.kind_of(link.services, name) or ("cuff" if omron.takes_a_key(link) else None)
    if kind is None:
        raise Failure(f"{name!r} is not supported: it has no heart-rate or blood-pressure service.")
    request = _asked(request, kind)
    person_id = request.person.id if request.person else None
    if kind == "strap":
        if person_id is None or request.users or request.shared:
            raise Failure(
                f"{name!r} is a strap, which belongs to one person: give --person, not --user or --shared."
            )
        device = Device(request.address, kind, name, person_id, with_watch=bool(request.with_watch))
        devices.save(store, device)
        return device

    model = _readable_model(link, request, name)
    await bonding.bond(radio, link)
    address = link.client.address.upper()  # bonding reveals the lasting address behind a private one
    device = Device(
        address, kind, name, person_id, request.shared, model.name if model else None, request.set_clock
    )
    if model:
        await omron.pair(link, partial(cuff.wall_clock, cuff.zone_of(store, person_id)))
    cuff.adopt(store, device, request.users)
    if model:
        request.tell("Its memory is read after the next measurement, or a press of its Bluetooth button.")
    else:
        # Some cuffs finish pairing only once they have the time, and send their records only once.
        with Writer(store.folder) as write, suppress(*RADIO_ERRORS):
            await visit_cuff(store, write, device, link, pairing=True)
    return device


def _readable_model(link: Link, request: Request, name: str) -> Model | None:
    """None for the standard service. This comes before bonding, so a cuff that is refused keeps its phone."""
    keyed, model = omron.takes_a_key(link), request.model
    if model and keyed:
        if wrong := request.users.keys() - range(1, len(model.rings) + 1):
            users = "users 1 and 2" if len(model.rings) > 1 else "only user 1"
            raise Failure(f"A {model.name} has {users}, not {min(wrong)}.")
        return model
    why = f"its model is not known (--model takes {KNOWN_MODELS})" if keyed else "its memory cannot be read"
    if standard.SERVICE not in link.services:
        raise Failure(f"{name!r} is not supported: it has no standard blood-pressure service, and {why}.")
    if keyed or model:
        request.tell(f"Only new readings will come, through the standard service, since {why}.")
    return None
