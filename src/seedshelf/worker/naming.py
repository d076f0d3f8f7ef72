"""Giving each new download its display name, once."""

import asyncio

from seedshelf.domain.download import Download
from seedshelf.recognition.display import describe_for_model, name_by_guess, name_by_rule
from seedshelf.services.lookup import require
from seedshelf.services.services import Services
from seedshelf.worker.jobs import Jobs


class Naming:
    def __init__(self, services: Services) -> None:
        self._services = services
        # With an LLM none may wait here: `llm.timeout` has to cover the queueing too.
        self.jobs = Jobs(services.health, services.clock, 100_000 if services.research.llm else 2)

    async def step(self) -> None:
        for download_id in await self._services.store.downloads.unnamed():
            self.jobs.start(download_id, self._name)

    async def _name(self, download_id: int) -> None:
        services = self._services
        download = await require(services.store, download_id)
        if download.name:
            return
        name = await self._by_model(download) or await name_by_rules(services, download)
        services.store.downloads.announce(
            await services.store.downloads.set_name(download.id, name)
        )

    async def _by_model(self, download: Download) -> str | None:
        if not download.context and not download.source_name:
            return None
        policy, texts = self._services.policy, (download.context, download.source_name)
        description = describe_for_model(download.full_context, download.source_name, [])
        guess = await self._services.research.guess(description)
        name = guess and name_by_guess(guess, *texts, policy.shelving)
        return name.render(policy.catalogue) if name else None


async def name_by_rules(services: Services, download: Download, own_name: str | None = None) -> str:
    own_name = own_name or download.source_name
    name = await asyncio.to_thread(
        name_by_rule, download.context, own_name, services.policy.shelving
    )
    if name:
        return name.render(services.policy.catalogue)
    return (own_name or "")[:120] or download.hashes.short
