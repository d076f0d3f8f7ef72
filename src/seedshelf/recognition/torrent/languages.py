"""The words by which releases name a track's language, for ISO 639-1 codes."""

_NAMES = {
    "ru": "rus russian рус",
    "en": "eng english англ",
    "uk": "ukr ukrainian укр українська українські",
    "ja": "jap jpn jp japanese яп",
    "de": "ger deu german deutsch",
    "fr": "fre fra french français francais",
    "es": "spa esp spanish español espanol castellano latino",
    "it": "ita italian italiano",
    "pt": "por portuguese português brazilian pob ptbr",
    "nl": "dut nld dutch nederlands",
    "pl": "pol polish polski",
    "cs": "cze ces czech cz",
    "sk": "slo slk slovak",
    "sv": "swe swedish svenska",
    "da": "dan danish",
    "no": "nor nob norwegian bokmal nb",
    "fi": "fin finnish",
    "is": "ice isl icelandic",
    "hu": "hun hungarian",
    "ro": "rum ron romanian",
    "bg": "bul bulgarian",
    "sr": "srp serbian",
    "hr": "hrv croatian",
    "sl": "slv slovenian",
    "el": "gre ell greek",
    "tr": "tur turkish",
    "ar": "ara arabic",
    "he": "heb hebrew",
    "fa": "per fas persian farsi",
    "hi": "hin hindi",
    "ta": "tam tamil",
    "te": "tel telugu",
    "zh": "chi zho chs cht chinese sc tc",
    "ko": "kor korean",
    "th": "tha thai",
    "vi": "vie vietnamese",
    "id": "ind indonesian",
    "ms": "msa malay",
    "et": "est estonian",
    "lv": "lav latvian",
    "lt": "lit lithuanian",
    "be": "bel belarusian",
    "kk": "kaz kazakh",
}
_RUSSIAN_STEMS = {
    "ru": "русск", "en": "английск", "uk": "украинск", "ja": "японск", "de": "немецк",
    "fr": "французск", "es": "испанск", "it": "итальянск", "zh": "китайск", "ko": "корейск",
    "pl": "польск", "be": "белорусск", "kk": "казахск",
}  # fmt: skip
LANGUAGES = {word: code for code, names in _NAMES.items() for word in (code, *names.split())} | {
    stem + ending: code
    for code, stem in _RUSSIAN_STEMS.items()
    for ending in ("ий", "ая", "ое", "ие")
}
