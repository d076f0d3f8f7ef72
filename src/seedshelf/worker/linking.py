"""Applying settled plans, and finishing any removal of links that is on record."""

from dataclasses import replace
from pathlib import Path

from seedshelf.domain.download import WORKER, Code, Download, Move, State
from seedshelf.domain.errors import LinkFailed
from seedshelf.domain.plan import CONFLICT, Kind, PlanRecord, Reason, Role
from seedshelf.domain.shelf import LinkStatus
from seedshelf.domain.text import Text, join, runs, say, say_n
from seedshelf.library.linking import Interrupted, Occupied
from seedshelf.recognition.titles import skeleton
from seedshelf.services.health import Part
from seedshelf.services.locks import Locks
from seedshelf.services.lookup import require
from seedshelf.services.services import Services
from seedshelf.services.shelver import Applied
from seedshelf.store.links import marking, settling
from seedshelf.store.plans import saving
from seedshelf.store.refreshes import refreshing
from seedshelf.worker.jobs import Jobs

_TAKE_BACK = marking(LinkStatus.UNDO, LinkStatus.INTENDED)


class Linking:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._store = services.store
        self._shelver = services.shelver
        self._titles = Locks()
        """Held while a title's folder is looked at and linked into, so that each sees the last."""
        self.jobs = Jobs(services.health, services.clock, 4)

    async def step(self) -> None:
        linking = [each.id for each in await self._store.downloads.in_states(State.LINKING)]
        for download_id in {*linking, *await self._store.links.awaiting_removal()}:
            self.jobs.start(download_id, self._link)

    async def _link(self, download_id: int) -> None:
        async with self._shelver.locks[download_id]:
            await self._shelver.clear(download_id)
            download = await require(self._store, download_id)
            record = await self._store.plans.get(download_id)
            if download.state is State.LINKING and record:
                main = record.plan.main
                async with self._titles[skeleton(main.title or "") if main else download_id]:
                    await self._apply(download, record)
                await self._shelver.clear(download_id)

    async def _apply(self, download: Download, record: PlanRecord) -> None:
        move = self._store.downloads.move
        if (torrent := self._services.health.live.get(download.id)) and torrent.finished:
            record = replace(record, save_path=str(torrent.save_path))  # It may have been moved.
        if not await self._store.links.of(download.id):
            record = await self._services.planner.against_the_shelf(download, record)
            if record.plan.review:
                step = Move(State.REVIEW, record.plan.reasons[0].message)
                await move(download, step, WORKER, saving(record))
                return
            if not await self._store.plans.save(download, record):
                return
        try:
            applied = await self._shelver.apply(download, record)
        except Interrupted:
            return
        except LinkFailed as error:
            text = join(error.text, say("Nothing was changed. Once that is cured, press Retry."))
            await move(download, Move(State.FAILED, text, Code.LINK_FAILED), WORKER, _TAKE_BACK)
        except Occupied:
            await self._back_to_review(download, record)
        else:
            folders = {
                str(Path(x.root, x.title_folder)) for x in applied.links if x.path in applied.added
            }
            tell = refreshing([server.name for server in self._services.servers], folders)
            step = Move(State.DONE, _summary(record, applied))
            await move(download, step, WORKER, settling(applied.links), tell)
            if applied.added and self._services.health.is_down(Part.HARDLINKS):
                await self._services.checkup.run(Part.HARDLINKS)

    async def _back_to_review(self, download: Download, record: PlanRecord) -> None:
        fresh = await self._services.planner.plan(download, record, ask=False)
        conflicts = tuple(reason for reason in fresh.plan.reasons if reason.code == CONFLICT)
        changed = Reason(
            "library_changed",
            say("The library has changed since the plan was made. Check it and approve again."),
        )
        plan = replace(fresh.plan, reasons=conflicts or (changed,))
        fresh = replace(
            fresh, plan=plan, approved=record.approved and bool(conflicts), held=not conflicts
        )
        step = Move(State.REVIEW, plan.reasons[0].message)
        await self._store.downloads.move(download, step, WORKER, _TAKE_BACK, saving(fresh))


def _summary(record: PlanRecord, applied: Applied) -> Text:
    if not applied.links:
        return say("Kept as a plain download: nothing goes into the library.")
    folders = sorted({link.title_folder for link in applied.links})
    where = ", ".join(folders[:5]) + (", …" if folders[5:] else "")
    videos = [f for f in record.plan.files if f.role is Role.VIDEO and f.kind is Kind.EPISODE]
    added = [number for file in videos if file.path in applied.added for number in file.episodes]
    if added and any(file.kept for file in videos) and len({file.season for file in videos}) == 1:
        text = say_n(
            "{where}: episode {episodes} added.",
            "{where}: episodes {episodes} added.",
            len(added),
            where=where,
            episodes=runs(added),
        )
    elif applied.added:
        text = say_n(
            "{n} file is now in {where}.",
            "{n} files are now in {where}.",
            len(applied.added),
            where=where,
        )
    else:
        text = say("Everything was in {where} already.", where=where)
    return join(text, *record.plan.remarks)
