"""What deleting a download would take, by the disks as they are now."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePath

from seedshelf.domain.errors import Unavailable
from seedshelf.domain.shelf import Link, LinkStatus
from seedshelf.domain.text import Text, say, say_n, size
from seedshelf.domain.torrent import TorrentFile
from seedshelf.services.services import Services
from seedshelf.services.views import View


@dataclass(frozen=True)
class Losses:
    has_torrent: bool
    is_foreign: bool
    """The torrent is another program's, or another client's, and stays."""
    files: list[TorrentFile]
    folder: PurePath | None
    links: list[Link]
    """Our files in the library. They go only on request."""
    missing: list[Link]
    """Gone from the library, so that the download has the only copy."""

    @property
    def removes_files(self) -> bool:
        return self.has_torrent and not self.is_foreign

    @property
    def of_the_torrent(self) -> Text:
        if not self.has_torrent:
            return say(
                "This download has no torrent of its own in the client, so no downloaded file is"
                " removed."
            )
        if self.is_foreign:
            return say(
                "The torrent belongs to another program. It and its files stay; seedshelf only lets"
                " go of it."
            )
        if not self.files:
            return say("The torrent is removed from the client, with whatever it has downloaded.")
        return say_n(
            "The torrent is removed from the client, with its {n} file ({size}).",
            "The torrent is removed from the client, with its {n} files ({size}).",
            len(self.files),
            size=size(sum(file.size for file in self.files)),
        )

    @property
    def only_copies(self) -> Text | None:
        if not (self.missing and self.removes_files):
            return None
        return say(
            "{file} is missing from the library ({count} in all), so deleting loses the only copy.",
            file=self.missing[0].target,
            count=len(self.missing),
        )


async def losses_of(services: Services, view: View) -> Losses:
    download = view.download
    record = await services.store.plans.get(download.id)
    present, missing = await services.views.links(download.id), list[Link]()
    with suppress(Unavailable, OSError):
        found = await services.shelver.inspect(download.id, present)
        present, missing = found.present, found.missing
    own = services.policy.territory.downloads / download.folder if download.folder else None
    return Losses(
        has_torrent=bool(download.client) and not (download.superseded_by or download.released),
        is_foreign=download.is_foreign or download.client != services.client.kind,
        files=[file for file in record.files if file.wanted] if record else [],
        folder=view.live.save_path if view.live else own,
        links=[link for link in present if link.status is LinkStatus.MADE],
        missing=missing,
    )
