"""Giving one work's files their targets: each its own, and none on top of what is there."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from seedshelf.domain.plan import Answer, Conflict, Corrections, Kind, Role
from seedshelf.domain.policy import Shelving
from seedshelf.domain.shelf import Occupant
from seedshelf.domain.text import say
from seedshelf.recognition import filenames, media
from seedshelf.recognition.filenames import LONGEST, cut, fold
from seedshelf.recognition.identity import Identity
from seedshelf.recognition.names.parse import describe_version
from seedshelf.recognition.occupancy import Occupancy, stands_for
from seedshelf.recognition.titles import title_key
from seedshelf.recognition.torrent.model import Item

_ROOM_FOR_A_NUMBER = 8


@dataclass(frozen=True)
class Placement:
    target: str | None
    kept: bool = False
    conflict: Conflict | None = None


class Layout:
    """One title's folder. Works that share a folder share a layout."""

    def __init__(
        self,
        identity: Identity,
        occupants: Sequence[Occupant],
        fixes: Corrections,
        shelving: Shelving,
    ) -> None:
        self._identity = identity
        self._there = Occupancy(identity.kind, occupants)
        self._fixes = fixes
        self._shelving = shelving
        self._is_plex = shelving.naming == "plex"
        self._taken: set[str] = set()
        self._stems: set[str] = set()
        self.placements: dict[Item, Placement] = {}
        self.twins: list[Item] = []
        """Videos that claim the same place, with nothing in their names to tell them apart."""

    def place(
        self, videos: list[Item], extras: list[Item], followers: dict[Item, list[Item]]
    ) -> None:
        slots = Counter(self._slot(video) for video in videos)
        versions = {
            v: describe_version(self._own_name(v)) for v in videos if slots[self._slot(v)] > 1
        }
        distinct = Counter((self._slot(video), version) for video, version in versions.items())
        for video in videos:
            version = versions.get(video)
            if version and distinct[self._slot(video), version] > 1:
                self.twins.append(video)
            if video.inside_disc:
                self._place_disc(video, followers.get(video, []), is_alone=len(videos) == 1)
            else:
                self._place_video(video, followers.get(video, []), self._version(video, versions))
        for extra in extras:
            kind = extra.extras_folder.title() if self._is_plex else extra.extras_folder
            folder = f"{self._identity.folder}/{'Other' if kind == 'Extras' else kind}"
            head = filenames.safe(extra.stem, 200) or "Extra"
            self._place_group(extra, followers.get(extra, []), folder, head, "", None)

    def _slot(self, video: Item) -> object:
        unnumbered = self._identity.kind is Kind.EPISODE and not video.episodes and not video.date
        return video if unnumbered else (video.season, video.episodes or video.date, video.part)

    def _own_name(self, video: Item) -> str:
        return " ".join((video.stem, *reversed(video.folders)))

    def _version(self, video: Item, versions: dict[Item, tuple[str | None, str | None]]) -> str:
        if video not in versions:
            is_plex_film = self._is_plex and self._identity.kind is Kind.MOVIE
            edition = describe_version(video.stem)[0] if is_plex_film else None
            return filenames.version_mark(filenames.label(edition or ""), True, self._shelving)
        edition, resolution = versions[video]
        same_edition = sum(other[0] == edition for other in versions.values()) > 1
        parts = (edition, resolution if same_edition else None)
        label = filenames.label(" ".join(filter(None, parts)))
        return filenames.version_mark(label, edition is not None, self._shelving)

    def _place_video(self, video: Item, tracks: list[Item], version: str) -> None:
        identity, shelving = self._identity, self._shelving
        if identity.kind is Kind.MOVIE:
            folder, head, mark = identity.folder, identity.folder, ""
        else:
            folder = f"{identity.folder}/{self._there.season_folder(video.season or 0)}"
            head = filenames.folder_title(identity.title)
            if self._is_plex and identity.year:
                head += f" ({identity.year})"
            if video.episodes:
                mark = filenames.episode_mark(video.season or 0, video.episodes, shelving)
            else:
                mark = f" - {video.date or self._description(video)}"
        rivals = self._there.rivals(video)
        untaken = (each for each in rivals if fold(each.target) not in self._taken)
        same = next((each for each in untaken if stands_for(each, video, identity.kind)), None)
        rival = same or (rivals[0] if rivals else None)
        if rival and not same and not version and self._answer(video) is Answer.KEEP_BOTH:
            edition, resolution = describe_version(self._own_name(video))
            label = filenames.label(edition or resolution or "version 2")
            version = filenames.version_mark(label, edition is not None, shelving)
        self._place_group(video, tracks, folder, head, mark + version, rival)

    def _description(self, video: Item) -> str:
        """What an unnumbered special's name says beyond the series' title."""
        own = video.name.title
        words = own.split()
        title = title_key(self._identity.title)
        shared = next(
            (n for n in range(len(words), 0, -1) if title_key("".join(words[:n])) == title), 0
        )
        return filenames.label(" ".join(words[shared:]).strip("- ")) or "Special"

    def _place_group(
        self,
        video: Item,
        tracks: list[Item],
        folder: str,
        head: str,
        mark: str,
        rival: Occupant | None,
    ) -> None:
        """A video and its tracks, which must all share one stem."""
        suffixes = {track: self._suffix(track) for track in tracks}
        longest = max(len(suffix.encode()) for suffix in (video.extension, *suffixes.values()))
        part = filenames.part_mark(video.part, self._shelving)
        room = LONGEST - longest - len(f"{mark}{part}".encode()) - 2 * _ROOM_FOR_A_NUMBER
        base = f"{folder}/{cut(head, room)}{mark}"
        stems = (f"{base}{f' - {n}' if n > 1 else ''}{part}" for n in count(1))
        targets = (stem + video.extension for stem in stems if fold(stem) not in self._stems)
        placement = self._settle(video, targets, rival, longest + _ROOM_FOR_A_NUMBER)
        if placement.target is None:
            for track in tracks:
                track.skip(say("Its video is left out."))
            return
        stem = media.split_extension(placement.target)[0]
        self._stems.add(fold(stem))
        for track in tracks:
            self._settle(track, self._track_targets(stem, track))

    def _suffix(self, track: Item, number: int = 1) -> str:
        # Plex wants only the language and flags, so there a studio just tells tracks apart.
        is_bare = self._is_plex and number == 1 and track.role is Role.SUBTITLE
        label = "" if is_bare else filenames.label(track.label)
        label = f"{label} {number}".strip() if number > 1 else label
        fields = (label, track.language, *track.flags)
        return "".join(f".{each}" for each in fields if each) + track.extension

    def _track_targets(self, stem: str, track: Item) -> Iterator[str]:
        room = LONGEST - len(stem.rpartition("/")[2].encode())
        for number in count(1):
            suffix = self._suffix(track, number)
            yield stem + (suffix if len(suffix.encode()) <= room else f".{number}{track.extension}")

    def _place_disc(self, disc: Item, members: list[Item], is_alone: bool) -> None:
        folder = self._identity.folder
        rival = next(iter(self._there.rivals(disc)), None) if not self._there.linked(disc) else None
        if rival and any(stands_for(each, disc, Kind.MOVIE) for each in self._there.rivals(disc)):
            rival = None
        answer = self._answer(disc) if rival else None
        if not is_alone or answer is Answer.KEEP_BOTH:
            names = (f"{folder}/{cut(folder, 200)} - disc{n}" for n in count(disc.part or 1))
            folder = next(name for name in names if fold(name) not in self._stems)
            self._stems.add(fold(folder))
        for item in (disc, *members):
            target = f"{folder}/{item.inside_disc}"
            there = self._there.at(target)
            if fold(target) in self._taken or answer is Answer.KEEP_OLD:
                self._leave_out(
                    item,
                    rival.conflict(answer) if rival and item is disc else None,
                )
                continue
            self._taken.add(fold(target))
            kept = bool(there and not there.same_as and stands_for(there, item, Kind.MOVIE))
            blocker = rival if item is disc else None
            is_in_the_way = there and there.same_as != item.file.path and not kept
            if is_in_the_way and (item is disc or not rival):
                blocker, answer = there, None if answer is Answer.KEEP_BOTH else self._answer(disc)
            conflict = blocker.conflict(answer) if blocker else None
            self.placements[item] = Placement(target, kept, conflict)

    def _settle(
        self, item: Item, targets: Iterator[str], rival: Occupant | None = None, reserve: int = 0
    ) -> Placement:
        """Take the first of the targets that the plan has not used, and face what is there."""
        free = (target for target in targets if fold(target) not in self._taken)
        target = next(free)
        kind, answer = self._identity.kind, self._answer(item)
        linked = self._there.linked(item)
        there = rival or self._there.at(target)
        if linked and self._can_reuse(linked, reserve):
            placement = Placement(linked.target)
        elif there is None:
            placement = Placement(target)
        elif stands_for(there, item, kind) and self._can_reuse(there, reserve):
            placement = Placement(there.target, kept=True)
        elif answer is Answer.KEEP_OLD:
            return self._leave_out(item, there.conflict(answer))
        else:
            while answer is Answer.KEEP_BOTH and self._there.at(target):
                target = next(free)
            placement = Placement(target, conflict=there.conflict(answer))
        self._taken.add(fold(placement.target or ""))
        self.placements[item] = placement
        return placement

    def _can_reuse(self, occupant: Occupant, reserve: int) -> bool:
        stem = media.split_extension(occupant.target.rpartition("/")[2])[0]
        fits = len(stem.encode()) + min(reserve, 16) <= LONGEST
        return fits and fold(occupant.target) not in self._taken

    def _leave_out(self, item: Item, conflict: Conflict | None) -> Placement:
        item.role, item.note = Role.SKIP, say("The library's own copy is kept instead.")
        self.placements[item] = Placement(None, conflict=conflict)
        return self.placements[item]

    def _answer(self, item: Item) -> Answer | None:
        fixes = (self._fixes.files.get(each.file.path) for each in (item, item.video) if each)
        return next((fix.conflict for fix in fixes if fix and fix.conflict), self._fixes.conflicts)
