"""The gettext catalogues."""

import gettext
from collections.abc import Iterable
from functools import cache
from pathlib import Path

LANGUAGES = ("en", "ru")
_LOCALES = Path(__file__).parent.parent / "locales"


def pick_language(tags: Iterable[str], default: str) -> str:
    """The first of these language tags (`ru-RU`) that there is a catalogue for."""
    codes = (tag.strip().lower().partition("-")[0] for tag in tags)
    return next((code for code in codes if code in LANGUAGES), default)


@cache
def catalogue(language: str) -> gettext.NullTranslations:
    return gettext.translation("seedshelf", _LOCALES, [language], fallback=True)
