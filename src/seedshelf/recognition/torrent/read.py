"""Reading a torrent from its names alone, stage by stage."""

from collections.abc import Sequence
from statistics import median

from seedshelf.domain.plan import UNSAFE, Corrections, Kind, Reason, Role
from seedshelf.domain.text import say
from seedshelf.domain.torrent import TorrentFile
from seedshelf.recognition import media
from seedshelf.recognition.context import read_context, weight
from seedshelf.recognition.names.name import Certainty, Name
from seedshelf.recognition.names.parse import parse_name
from seedshelf.recognition.names.tags import words
from seedshelf.recognition.titles import is_generic, title_key
from seedshelf.recognition.torrent.films import COLLECTION, find_parts, own_name, read_films
from seedshelf.recognition.torrent.model import Item, Reading
from seedshelf.recognition.torrent.numbering import is_special, numbers_among_siblings
from seedshelf.recognition.torrent.roles import assign_roles
from seedshelf.recognition.torrent.series import read_series

_ALBUM = words(r"mp3|flac|lossless|kbps|discography|дискография|аудиокнига|audiobook")
_FILM = words(r"movies?|films?|фильмы?|gekijouban|полнометражн\w+")


def read_torrent(
    title: str, context: str, files: Sequence[TorrentFile], corrections: Corrections
) -> Reading:
    """Give each video its work and numbers. Tracks are attached later, once those are final."""
    tops = {file.path.partition("/")[0] for file in files}
    has_top = len(tops) == 1 and all("/" in file.path for file in files)
    top = next(iter(tops)) if len(tops) == 1 else ""
    # The name given may be a magnet's `dn`, which anyone can write; the files' own comes first.
    if not title or not is_generic(parse_name(top).title) or is_generic(parse_name(title).title):
        title = top or title
    told = read_context(context)
    items = [Item.of(file, has_top) for file in files]
    headline = context.strip().partition("\n")[0][:400] if told and weight(told) >= 2 else ""
    reading = Reading(title, parse_name(title), told, items, words=f"{title}\n{headline}")
    assign_roles(reading, corrections.files)
    if videos := reading.videos:
        episodes = _pick_episodes(reading, videos, corrections.kind)
        if episodes:
            read_series(reading, episodes, told_so=corrections.kind is Kind.EPISODE)
        if films := [video for video in videos if video.work is None]:
            read_films(reading, films, beside_series=bool(episodes))
    reading.doubts += _content_doubts(reading)
    return reading


def _pick_episodes(reading: Reading, videos: list[Item], kind: Kind | None) -> list[Item]:
    """The videos that are episodes. The rest are films."""
    if kind is not None:
        return videos if kind is Kind.EPISODE else []
    if not _holds_episodes(reading, videos):
        return []
    typical = median(video.file.size for video in videos)
    return [video for video in videos if not _is_film_beside(video, reading, typical)] or videos


def _holds_episodes(reading: Reading, videos: list[Item]) -> bool:
    outer = [reading.name]
    if reading.context and weight(reading.context) >= 2:
        outer.append(reading.context)
    folders = [name for video in videos for name in video.folder_names]
    if any(_gives_season(name) for name in (*outer, *folders, *(v.name for v in videos))):
        return True
    if _is_collection(reading, videos):
        return False
    if any(
        n.is_series or n.certainty >= Certainty.STYLED or (n.date and not n.year) for n in outer
    ):
        return True
    if len(find_parts(videos)) == len(videos):
        return False
    if any(v.name.certainty is Certainty.MARKED or v.name.date for v in videos):
        return True
    if len(videos) == 1:
        name = videos[0].name
        is_numbered = name.certainty is Certainty.STYLED or bool(name.seasons)
        return is_numbered and (name.is_fansub or not any(each.year for each in outer))
    among = numbers_among_siblings(videos)
    return sum(video in among or bool(video.name.episodes) for video in videos) > len(videos) / 2


def _gives_season(name: Name) -> bool:
    return bool(name.seasons) and name.certainty is not Certainty.BARE


def _is_collection(reading: Reading, videos: list[Item]) -> bool:
    names = [own_name(video) for video in videos]
    if len({title_key(name.title) for name in names}) < 2:
        return False
    says_so = COLLECTION.search(reading.words) is not None
    years = [name.year for name in names if name.year]
    if len(years) > len(names) / 2 and len(set(years)) > 1:
        is_marked = all(video.name.certainty is Certainty.MARKED for video in videos)
        return says_so or not (is_marked or reading.name.is_series)
    return says_so and len(videos) < 13 and all(v.name.certainty < Certainty.STYLED for v in videos)


def _is_film_beside(video: Item, reading: Reading, typical: float) -> bool:
    """A series' pack may hold its feature films too."""
    if video.name.certainty is Certainty.MARKED or video.name.date:
        return False
    if any(_FILM.fullmatch(folder) for folder in video.folders):
        return True
    if is_special(video, reading) or (video.name.episodes and not _FILM.search(video.stem)):
        return False
    named = _FILM.search(" ".join((*video.folders, video.stem))) or own_name(video).year
    return bool(named) and video.file.size > 1.5 * typical


def _content_doubts(reading: Reading) -> list[Reason]:
    wanted = [item for item in reading.items if item.file.wanted]
    if reading.videos:
        doubts = []
        if _is_album(reading) or _is_mostly_other(wanted):
            text = say(
                "Most of this torrent is not video, so its videos may only be clips. Approve to"
                " shelve them anyway, or skip them."
            )
            doubts.append(Reason("mostly_other", text))
        if any(video.extension in media.IMAGE for video in reading.videos):
            text = say("Media servers may not play a disc image. Approve to shelve it anyway.")
            doubts.append(Reason("disc_image", text))
        return doubts

    program = next((item for item in wanted if item.extension in media.PROGRAM), None)
    unselected = any(
        item.extension in media.VIDEO and not item.file.wanted for item in reading.items
    )
    if program and not unselected and _poses_as_video(reading, program):
        text = say(
            "It is named like a film or an episode, but holds a program ({file}) and no video."
            " That is how malware is spread: don't open it. Delete the download, or press Retry to"
            " fetch it anyway.",
            file=program.stem + program.extension,
        )
        return [Reason(UNSAFE, text)]
    if any(media.is_archive(item.extension) for item in wanted):
        text = say(
            "The torrent holds an archive and no video. Unpack it outside the download's folder and"
            " add the result to the library yourself; approve to keep it as a plain download."
        )
        return [Reason("archive", text)]
    text = say("There is no video in this torrent. Approve to keep it as a plain download.")
    return [Reason("no_video", text)]


def _is_album(reading: Reading) -> bool:
    if reading.videos[0].name.is_release or not _ALBUM.search(reading.words):
        return False
    return len(reading.with_role(Role.AUDIO)) > 2 * len(reading.videos)


def _is_mostly_other(items: list[Item]) -> bool:
    skipped = (item for item in items if item.role is Role.SKIP)
    other = sum(i.file.size for i in skipped if i.extension not in media.VIDEO | media.AUDIO)
    return other > sum(item.file.size for item in items if item.role is Role.VIDEO)


def _poses_as_video(reading: Reading, program: Item) -> bool:
    if media.split_extension(program.stem.rstrip())[1] in media.VIDEO:
        return True
    names = [reading.name, program.name, *filter(None, [reading.context])]
    return any(
        name.marks_season or (name.is_release and (name.year or name.seasons or name.episodes))
        for name in names
    )
