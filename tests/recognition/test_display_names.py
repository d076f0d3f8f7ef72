import pytest

from seedshelf.domain.plan import Guess, Kind
from seedshelf.domain.policy import Shelving
from seedshelf.recognition.display import name_by_guess, name_by_rule

FILM, SEASON = "Salt Road (2021)", "Copper Light, season 2"
RUTRACKER = "Соляной тракт / Salt Road (Режиссёр / Director) [2021, США, драма, BDRip 1080p] Dub"


@pytest.mark.parametrize(
    ("context", "own", "name"),
    [
        (RUTRACKER, None, FILM),
        ("Соляной тракт / Salt Road / 2021 / ПМ, СТ / WEB-DLRip", None, FILM),
        ("Соляной тракт / Salt Road (2021) WEB-DLRip от SomeGroup | D", "rutor.info", FILM),
        ("Медный свет / Copper Light / Сезон: 2 / Серии: 1-6 из 10 [2023, WEB-DL]", None, SEASON),
        ("Медный свет (2 сезон: 1-6 серии из 10) / Copper Light / 2023 / ПМ", None, SEASON),
        ("Медный свет / Copper Light [02х01-06 из 10] (2023) WEB-DL 1080p", None, SEASON),
        ("Бумажный кит ТВ-2 / Kami no Kujira TV-II [10 из 24]", None, "Kami no Kujira, season 2"),
        ("🎬 Новинка!\nНазвание: Salt Road\nГод выпуска: 2021\nЖанр: драма", None, FILM),
        ("get this one for tonight", "Salt.Road.2021.1080p.BluRay.x264-GRP", FILM),
        ("", "Copper.Light.S02E03.720p.HDTV", "Copper Light, season 2, episode 3"),
        ("", "Copper.Light.S01-S03.1080p", "Copper Light, seasons 1-3"),
        ("", "rutracker.org", "None"),
    ],
)
def test_by_rule(context, own, name):
    assert str(name_by_rule(context, own, Shelving())) == name


def test_the_local_title_on_request():
    assert str(name_by_rule(RUTRACKER, None, Shelving(titles="local"))) == "Соляной тракт (2021)"


@pytest.mark.parametrize(
    ("context", "guess", "name"),
    [
        ("could you fetch Salt Road from 2021 please", Guess(Kind.MOVIE, "Salt Road", 2021), FILM),
        (RUTRACKER, Guess(Kind.MOVIE, "Salt Road", 1999), FILM),
        (RUTRACKER, Guess(Kind.MOVIE, "Tin Harbour", 2021), "None"),
        (RUTRACKER, Guess(Kind.MOVIE, "Director", 2021), "None"),
        (RUTRACKER, Guess(Kind.MOVIE, "Salt", 2021), "None"),
    ],
)
def test_a_models_guess_counts_only_where_the_text_bears_it_out(context, guess, name):
    assert str(name_by_guess(guess, context, None, Shelving())) == name
