"""Finding and reading magnet links, however they were spelled."""

import base64
import re
from dataclasses import dataclass
from urllib.parse import quote, unquote, unquote_to_bytes, urlsplit

from seedshelf.domain.errors import BadInput
from seedshelf.domain.hashes import Hashes
from seedshelf.domain.redaction import without_urls
from seedshelf.domain.text import say, shorten

_LINK = re.compile(r"magnet:\?[^\s<>\"«»]*", re.IGNORECASE)
_ENCODED_LINK = re.compile(r"magnet%3A%3F[^\s<>\"&]*", re.IGNORECASE)
# A `dn` with raw spaces ends the link early; its fields go on further along the line.
_LATER_FIELDS = re.compile(r"[^\n<>&]{1,400}(?:&[^\n<>&]{1,200}){0,3}?&(?:amp;)?(?:tr|xt|xl)=")
_REST_OF_LINK = re.compile(r"[^\s<>\"«»]*")
_HEX40 = re.compile(r"[0-9a-f]{40}", re.IGNORECASE | re.ASCII)
_HEX64 = re.compile(r"[0-9a-f]{64}", re.IGNORECASE | re.ASCII)
_BASE32 = re.compile(r"[a-z2-7]{32}", re.IGNORECASE | re.ASCII)
_CLOSERS = {")": "(", "]": "[", "}": "{"}
_LEADS = ("tr", "ws", "x.pe")
_PASSED_ON = (*_LEADS, "so")
_LONGEST_MERGED = 64 * 1024


@dataclass(frozen=True)
class Magnet:
    hashes: Hashes
    uri: str
    """Rebuilt from the fields that were understood. It may hold passkeys."""
    name: str | None = None
    size: int | None = None
    tracker: str | None = None
    """The first tracker's host alone, which is no secret."""


def split_magnets(text: str) -> tuple[list[str], str]:
    """The magnet links in a text, and the text without them."""
    text = _ENCODED_LINK.sub(lambda match: unquote(match[0]), text)
    links, rest, position = [], [], 0
    while match := _LINK.search(text, position):
        end = match.end()
        if match[0].rpartition("&")[2].lower().removeprefix("amp;").startswith("dn="):
            later = _LATER_FIELDS.match(text, end)
            tail = (
                later
                and "magnet:" not in later[0].lower()
                and _REST_OF_LINK.match(text, later.end())
            )
            end = tail.end() if tail else end
        links.append(_without_punctuation(text[match.start() : end]))
        rest.append(text[position : match.start()])
        position = end
    return links, "".join([*rest, text[position:]]).strip()


def _without_punctuation(link: str) -> str:
    """Drop what belongs to the sentence or the markup around a link."""
    link = re.split(r"\[/|'>", link, maxsplit=1)[0]
    for closer, opener in _CLOSERS.items():
        if opener not in link:
            link = link.partition(closer)[0]
    for _ in range(3):
        link = link.rstrip(".,;:!?'`*”’\u200b\u200e\u200f\ufeff")
        if (opener := _CLOSERS.get(link[-1], "")) and link.count(link[-1]) > link.count(opener):
            link = link[:-1]
    return link


def parse_magnet(link: str) -> Magnet:
    query = re.sub(r"&(?:amp;|#38;|#x26;)+", "&", link.partition("?")[2], flags=re.IGNORECASE)
    fields: dict[str, list[str]] = {}
    for pair in query.split("&"):
        key, _, value = pair.partition("=")
        if value:
            fields.setdefault(re.sub(r"\.\d+$", "", key.lower()), []).append(value)

    hashes = _read_topics([unquote(value).strip() for value in fields.get("xt", [])])
    name = _decode_name(fields["dn"][-1]) if "dn" in fields else None
    parts = [hashes.magnet(), *([f"dn={quote(name, safe='')}"] if name else [])]
    for key in _PASSED_ON:
        safe = {"x.pe": ":[]", "so": ",-"}.get(key, "")
        values = dict.fromkeys(unquote_to_bytes(value) for value in fields.get(key, []))
        parts += [f"{key}={quote(value, safe=safe)}" for value in values]
    length = fields.get("xl", [""])[-1]
    return Magnet(
        hashes=hashes,
        uri="&".join(parts),
        name=name,
        size=int(length) if re.fullmatch(r"[0-9]{1,15}", length) else None,
        tracker=host_of(unquote(fields["tr"][0])) if "tr" in fields else None,
    )


def values_of(uri: str | None, key: str) -> list[str]:
    """Of a link that `parse_magnet` has rebuilt: its trackers (`tr`), say."""
    fields = (field.partition("=") for field in (uri or "").split("&"))
    return [unquote(value) for name, _, value in fields if name == key]


def with_leads(uri: str, other: str) -> str:
    """One link, with whichever trackers, web seeds and peers only the other has."""
    fields = uri.split("&")
    leads = [field for field in other.split("&") if field.partition("=")[0] in _LEADS]
    merged = "&".join(dict.fromkeys([*fields, *leads]))
    return merged if len(merged) <= _LONGEST_MERGED else uri


def parse_bare_hash(text: str) -> Magnet | None:
    if _HEX64.fullmatch(text):
        return parse_magnet(f"magnet:?xt=urn:btmh:1220{text}")
    if _HEX40.fullmatch(text) or _BASE32.fullmatch(text):
        return parse_magnet(f"magnet:?xt=urn:btih:{text}")
    return None


def host_of(url: str) -> str | None:
    try:
        return (urlsplit(url).hostname or "")[:100] or None
    except ValueError:
        return None


def _read_topics(topics: list[str]) -> Hashes:
    v1 = v2 = None
    for topic in topics:
        kind, digits = topic[:9].lower(), topic[9:]
        if kind == "urn:btih:" and _HEX40.fullmatch(digits):
            v1 = digits.lower()
        elif kind == "urn:btih:" and _BASE32.fullmatch(digits):
            v1 = base64.b32decode(digits.upper()).hex()
        elif kind == "urn:btih:" and _HEX64.fullmatch(digits):
            v2 = digits.lower()
        elif kind == "urn:btmh:" and digits.startswith("1220") and _HEX64.fullmatch(digits[4:]):
            v2 = digits[4:].lower()
        elif kind in ("urn:btih:", "urn:btmh:"):
            raise bad_hash(digits, 40 if kind == "urn:btih:" else 68)
    if not v1 and not v2:
        raise BadInput(
            "no_infohash",
            say("This magnet link has no torrent infohash (xt=urn:btih:…). Copy the whole link."),
        )
    if any(value and not value.strip("0") for value in (v1, v2)):
        raise BadInput("bad_infohash", say("The infohash is all zeros, so it names no torrent."))
    return Hashes(v1, v2)


def bad_hash(digits: str, expected: int = 40) -> BadInput:
    if len(digits) < expected:
        text = say(
            "The infohash is cut off: it has {found} of {expected} characters. Copy the whole"
            " link.",
            found=len(digits),
            expected=expected,
        )
    else:
        text = say(
            "The infohash is not {expected} hexadecimal digits. Copy the link again.",
            expected=expected,
        )
    return BadInput("bad_infohash", text)


def _decode_name(value: str) -> str | None:
    """Undo UTF-8 or windows-1251 escapes, applied once or twice."""
    raw = unquote_to_bytes(value.replace("+", " "))
    if re.search(rb"%[0-9A-Fa-f]{2}", raw):
        raw = unquote_to_bytes(raw)
    try:
        name = raw.decode()
    except UnicodeDecodeError as error:
        # A link that was cut short ends in half a letter; that does not make it windows-1251.
        cut = error.reason == "unexpected end of data" and not raw[: error.start].isascii()
        name = raw[: error.start].decode() if cut else raw.decode("cp1251", "replace")
    name = without_urls(name).partition("&tr=")[0]  # Some sites escape the link's whole tail.
    return shorten(" ".join(re.sub(r"[\x00-\x1f\x7f]", " ", name).split()), 500) or None
