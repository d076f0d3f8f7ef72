"""Making each plan as soon as the files are known, and settling it once they are all there."""

import asyncio
from dataclasses import replace

from seedshelf.domain.actions import PLAN_IS_OPEN
from seedshelf.domain.download import WORKER, Code, Command, Download, Move, State
from seedshelf.domain.errors import Unavailable
from seedshelf.domain.plan import CONFLICT, UNSAFE, Plan, PlanRecord
from seedshelf.domain.text import join, say
from seedshelf.domain.torrent import Torrent
from seedshelf.recognition.planning import Sent, read_plainly
from seedshelf.services.lookup import require
from seedshelf.services.services import Services
from seedshelf.store.links import following
from seedshelf.store.plans import saving
from seedshelf.worker.jobs import Jobs
from seedshelf.worker.naming import name_by_rules

_REASONS_IN_A_NOTICE = 3


class Planning:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._store = services.store
        self.jobs = Jobs(services.health, services.clock, 8)

    async def step(self) -> None:
        downloads = await self._store.downloads.in_states(*PLAN_IS_OPEN)
        statuses = await self._store.plans.statuses([d.id for d in downloads]) if downloads else {}
        for download in downloads:
            status, torrent = statuses.get(download.id), self._services.health.live.get(download.id)
            is_due = status is None or status.stale or download.state is State.COMPLETED
            if is_due and torrent and torrent.has_metadata:
                self.jobs.start(download.id, self._plan)

    async def _plan(self, download_id: int) -> None:
        async with self._services.review.locks[download_id]:
            # It may finish while its early plan is being made: then go straight on to settle it.
            seen = None
            while (download := await require(self._store, download_id)).revision != seen:
                seen = download.revision
                torrent = self._services.health.live.get(download_id)
                if download.state not in PLAN_IS_OPEN or torrent is None:
                    return
                await self._advance(download, torrent)

    async def _advance(self, download: Download, torrent: Torrent) -> None:
        record = await self._store.plans.get(download.id)
        if record and not record.stale and download.state is not State.COMPLETED:
            return
        files = tuple(await self._services.client.files(torrent))
        if not files:
            return
        if record is None or record.files != files:
            record = (
                replace(record, files=files, approved=False, stale=True)
                if record
                else PlanRecord(files, Plan(()), stale=True)
            )
            if await self._stop_if_unsafe(download, record):
                return
            await self._improve_name(download, files[0].path.partition("/")[0])
        is_finished = download.state in (State.COMPLETED, State.REVIEW)
        if is_finished:
            record = replace(record, save_path=str(torrent.save_path))
        if is_finished and not torrent.finished:
            return
        was_stale, record = record.stale, await self._replan(download, record, is_finished)
        if not is_finished:
            await self._store.plans.save(download, record)
            return
        try:
            await self._settle(download, record)
        except Unavailable:
            if was_stale and download.state is State.COMPLETED:  # Or we would ask again each tick.
                await self._store.plans.save(download, record)
            raise

    async def _replan(
        self, download: Download, record: PlanRecord, is_finished: bool
    ) -> PlanRecord:
        """An approved plan stands as it is, unless something is or was in its way."""
        if record.approved and not is_finished:
            return replace(record, stale=False)
        fresh = await self._services.planner.plan(
            download, record, ask=record.stale and not record.approved
        )
        if not record.approved:
            return fresh
        conflicts = tuple(reason for reason in fresh.plan.reasons if reason.code == CONFLICT)
        if not conflicts and not record.plan.has(CONFLICT):
            return replace(record, stale=False)
        return replace(fresh, plan=replace(fresh.plan, reasons=conflicts))

    async def _settle(self, download: Download, record: PlanRecord) -> None:
        roots, plan = self._services.roots, record.plan
        await roots.require({roots.paths[file.kind] for file in plan.files if file.kind})
        if not plan.review and not record.held:
            step = Move(State.LINKING, say("Linking into the library."))
        elif download.state is State.REVIEW:
            await self._store.plans.save(download, record)
            return
        else:
            reasons = [reason.message for reason in plan.reasons[:_REASONS_IN_A_NOTICE]]
            step = Move(State.REVIEW, join(*reasons or [say("The plan waits for your approval.")]))
        effects = [saving(record), *([following(plan)] if download.state is State.REVIEW else [])]
        await self._store.downloads.move(download, step, WORKER, *effects)

    async def _stop_if_unsafe(self, download: Download, record: PlanRecord) -> bool:
        """Before any slow look-up, so that as little of it as possible is downloaded."""
        sent = Sent(download.source_name or "", download.context, record.files)
        reading = await asyncio.to_thread(read_plainly, sent)
        danger = next((doubt for doubt in reading.doubts if doubt.code == UNSAFE), None)
        if danger is None or download.allow_unsafe:
            return False
        advice = say("Delete the download, or press Retry to fetch it anyway.")
        step = Move(State.FAILED, join(danger.message, advice), Code.UNSAFE_CONTENT)
        await self._store.downloads.move(download, step, command=Command.STOP)
        return True

    async def _improve_name(self, download: Download, own_name: str) -> None:
        if download.name in (None, download.hashes.short):
            name = await name_by_rules(self._services, download, own_name)
            await self._store.downloads.set_name(download.id, name)
