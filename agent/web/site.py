"""The daemon's page: keeps it listening, and answers each of its addresses."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack
from datetime import date, datetime
from http import HTTPStatus

import msgspec

from agent import worker
from agent.errors import Failure
from agent.intake import cuff
from agent.intake.strap import LiveHeartRate
from agent.settings import Settings
from agent.store import cache, page, people, pressure
from agent.store.database import Store
from agent.store.people import Person
from agent.store.writer import Writer
from agent.web import overview, rendering, uploads
from agent.web.guard import Guard, Refusal
from agent.web.period import Period
from agent.web.server import Request, Response, Routes, Server

log = logging.getLogger(__name__)

RETRY_S = 5
LIVE_S = 10  # after which a heart rate is no longer shown


def log_address(url: str) -> None:
    log.info("The page is at %s", url)


class Site:
    def __init__(
        self,
        settings: Settings,
        write: Writer,
        report: Callable[[str, str | None], None],
        announce: Callable[[str], None],
    ) -> None:
        self._settings, self._write, self._report, self._announce = settings, write, report, announce
        self._beats: dict[str, tuple[float, int | None]] = {}
        self._inbox = settings.data.path / "inbox"
        self._one_report = threading.Lock()

    def heart_beat(self, person: Person, live: LiveHeartRate) -> None:
        self._beats[person.slug] = time.monotonic(), live.bpm

    async def run(self) -> None:
        self._loop = asyncio.get_running_loop()
        await self._write(page.note_address, "")
        uploads.clear_interrupted(self._inbox)
        try:
            guard = Guard.of(self._settings.web)
        except Failure as error:
            self._report("page", str(error))
            return
        with ExitStack() as undo:
            self._store = undo.enter_context(await asyncio.to_thread(Store, self._settings.data.path))
            cache.keep_small(self._store)
            # All pages are made on one thread, which bounds the memory that they take.
            self._thread = undo.enter_context(ThreadPoolExecutor(1, "page"))
            await self._loop.run_in_executor(self._thread, rendering.prepare_page)
            server = undo.enter_context(await self._listen(guard))
            self._loop.add_reader(server, server.handle_request)
            undo.callback(self._loop.remove_reader, server)
            await self._write(page.note_address, server.url)
            self._report("page", None)
            self._announce(server.url)
            await asyncio.Future()

    async def _listen(self, guard: Guard) -> Server:
        routes: Routes = {
            ("GET", "/"): self._on_thread(self._page),
            ("GET", "/live"): self._on_thread(self._live),
            ("GET", "/report"): self._doctors_report,
            ("POST", "/claim"): self._on_thread(self._claim),
            ("POST", "/upload"): self._upload,
        }
        while True:
            try:
                return Server(guard, routes)
            except OSError as error:
                cause = f"The page cannot listen on {self._settings.web.listen}: {error.strerror}."
                self._report("page", f"{cause} It keeps trying; web.listen sets another address.")
                await asyncio.sleep(RETRY_S)

    def _on_thread[T](self, answer: Callable[[Request], T]) -> Callable[[Request], T]:
        def wait_for_it(request: Request) -> T:
            try:
                queued = self._thread.submit(answer, request)
            except RuntimeError:  # the thread has been shut down
                raise CancelledError from None
            return queued.result()

        return wait_for_it

    def _page(self, request: Request) -> Response:
        person = self._named(request) or next(iter(people.everyone(self._store)), None)
        html = overview.render(
            self._store,
            self._settings,
            person,
            request.query.get("period"),
            self._bpm(person),
            self._version(),
        )
        return Response(html, "text/html")

    def _live(self, request: Request) -> Response:
        state = {"bpm": self._bpm(self._named(request)), "version": self._version()}
        return Response(msgspec.json.encode(state).decode(), "application/json")

    def _claim(self, request: Request) -> Response:
        with self._store.write():
            person = self._owner(request)
            records = pressure.of_reading(self._store, request.query.get("reading", ""))
            if any(each.person_id not in (None, person.id) for each in records):
                raise Refusal(HTTPStatus.CONFLICT, "Someone else has claimed this reading already.")
            cuff.claim(self._store, records, person)
        return Response("", status=HTTPStatus.SEE_OTHER, headers={"Location": f"/?person={person.slug}"})

    def _upload(self, request: Request) -> Response:
        folder = self._inbox / self._on_thread(self._owner)(request).slug
        saved = uploads.receive(folder, request.query.get("name", ""), request.body, request.size)
        return Response(f"Received as {saved.name}.", status=HTTPStatus.CREATED)

    def _doctors_report(self, request: Request) -> Response:
        person = self._on_thread(self._owner)(request)
        first, last = (_date(request.query.get(key)) for key in ("from", "to"))
        period = Period.chosen(first, last, datetime.now(person.zone).date())
        job = worker.Report(person.id, period.first, period.last, "notes" in request.query)
        with self._one_report:
            answer = asyncio.run_coroutine_threadsafe(worker.run(self._settings, job), self._loop).result()
        way = "attachment" if "download" in request.query else "inline"
        headers = {"Content-Disposition": f'{way}; filename="report-{person.slug}-{period.last}.html"'}
        return Response(msgspec.json.decode(answer), "text/html", headers=headers)

    def _named(self, request: Request) -> Person | None:
        if not (slug := request.query.get("person")):
            return None
        for person in people.everyone(self._store):
            if person.slug == slug:
                return person
        raise Refusal(HTTPStatus.NOT_FOUND, "There is no such person. The page is at /.")

    def _owner(self, request: Request) -> Person:
        if len(people.everyone(self._store)) > 1 and "person" not in request.query:
            raise Failure("Say whom you mean, with person= in the address.")
        return self._named(request) or people.choose(self._store, None)

    def _bpm(self, person: Person | None) -> int | None:
        heard, bpm = self._beats.get(person.slug if person else "", (0, None))
        return bpm if time.monotonic() - heard < LIVE_S else None

    def _version(self) -> str:
        """Changes with every commit, by this connection or another."""
        return f"{self._store.version()}.{self._store.own_changes()}"


def _date(text: str | None) -> date | None:
    try:
        return date.fromisoformat(text) if text else None
    except ValueError:
        raise Failure(f"{text!r} is not a date like 2026-03-01.") from None
