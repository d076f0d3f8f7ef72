"""The gettext catalogues."""

import gettext
from functools import cache
from pathlib import Path

LANGUAGES = ("en", "ru")
_LOCALES = Path(__file__).parent.parent / "locales"


@cache
def catalogue(language: str) -> gettext.NullTranslations:
    return gettext.translation("seedshelf", _LOCALES, [language], fallback=True)
