"""A file's name, with whatever it lacks taken from its folders."""

import re
from dataclasses import replace

from seedshelf.recognition.names import marked
from seedshelf.recognition.names.name import Certainty, Name
from seedshelf.recognition.names.parse import parse_name
from seedshelf.recognition.names.tags import tidy
from seedshelf.recognition.titles import are_initials, is_generic, title_key

_NUMBERS_IN_FRONT = re.compile(r"^[\[(]?(\d{1,4})(?:-(\d{1,3}))?(?:v\d)?(?![^\W_])")
_SEASON_AND_NUMBER = re.compile(r"(?:^| )(\d\d?)(?:\.|(?<!\d\d)-)(\d\d)(?![\d.]?\d)")
_SAYS_NOTHING = re.compile(
    r"stream|full|forced|signs|(?:19|20)\d\d|\[[^\]]*\]"
    r"|(?:(?:rus|eng) )?(?:sounds?|subs?|audio|subtitles)",
    re.I,
)
_SHORT_FORM = re.compile(r"[a-z]+-[a-z]+")


def parse_path(path: str) -> Name:
    *folders, file = [part for part in re.split(r"[/\\]", path) if part] or [""]
    folders = folders[:1] + [each for each in folders[1:] if not _SAYS_NOTHING.fullmatch(each)]
    above = _read_folders(folders[-3:])
    name, stem = parse_name(file), tidy(file)
    if not above:
        return name
    nearest = above[0]
    if len(nearest.seasons) == 1 and not nearest.episodes and not name.date:
        name = _as_file_of_season(name, stem, nearest.seasons[0])
    if nearest.seasons and nearest.episodes and nearest.certainty > name.certainty:
        return nearest
    if not name.episodes and not name.year and marked.PART.match(stem):
        name = replace(name, titles=(), episodes=marked.part(stem))
    if film := _film_folder(name, file, above):
        return film
    if name.episodes and not name.seasons and title_key(folders[-1]) == "specials":
        name = replace(name, seasons=(0,))
        above = above[1:]
    for folder in above:
        name = _completed(name, folder)
    return name


def _read_folders(folders: list[str]) -> list[Name]:
    """The nearest first. Above a season's folder, a number is part of the title."""
    names: list[Name] = []
    for folder in reversed(folders):
        holds_season = any(name.seasons and not name.episodes for name in names)
        names.append(parse_name(folder, bare_numbers=not holds_season))
    return names


def _as_file_of_season(name: Name, stem: str, season: int) -> Name:
    """In a season's folder a bare number is the episode, with or without the season before it."""
    if name.certainty is Certainty.MARKED:
        return name
    if (both := _SEASON_AND_NUMBER.search(stem)) and int(both[1]) == season:
        name = replace(name, titles=(), episodes=(int(both[2]),))
    elif (front := _NUMBERS_IN_FRONT.match(stem)) and not (name.year and name.episodes):
        name = replace(name, titles=(), episodes=marked.run(int(front[1]), front[2]))
    elif name.seasons or not name.episodes:
        return name
    if not name.is_fansub and all(n > 100 and n // 100 == season for n in name.episodes):
        name = replace(name, episodes=tuple(n % 100 for n in name.episodes))
    return replace(name, seasons=(season,), certainty=Certainty.MARKED)


def _film_folder(name: Name, file: str, above: list[Name]) -> Name | None:
    folder = next((each for each in above[:2] if each.year), None)
    if folder is None or name.date:
        return None
    if any(part.upper() == "M2TS" for part in file.split(".")[1:]) and is_generic(name.title):
        return folder
    is_its_title = title_key(tidy(file)) == title_key(folder.title)  # `Moonbase 2099.mkv`
    return folder if is_its_title or not (name.episodes or name.year) else None


def _completed(name: Name, folder: Name) -> Name:
    if name.episodes and not name.seasons and len(folder.seasons) == 1:
        name = replace(name, seasons=folder.seasons)
    is_of_a_group = folder.is_release and folder.seasons and _SHORT_FORM.fullmatch(name.title)
    is_short_form = is_of_a_group or are_initials(name.title, folder.title)
    if (is_generic(name.title) or is_short_form) and not is_generic(folder.title):
        name = replace(name, titles=folder.titles)
    if title_key(name.title) == title_key(folder.title):
        name = replace(name, year=name.year or folder.year)
    return name
