"""What a message says."""

import re
from collections.abc import Iterator, Sequence

from telegram import Message, Update

from seedshelf.domain.plan import Kind
from seedshelf.recognition.names.parse import parse_name
from seedshelf.services.patch import Patch
from seedshelf.telegram.post import units

_NEAR_THE_LIMIT = 3900
_SECONDS_APART = 10
_KINDS = {
    **dict.fromkeys(("film", "movie", "фильм"), Kind.MOVIE),
    **dict.fromkeys(("series", "сериал"), Kind.EPISODE),
}
_NOT_A_TITLE = re.compile(
    r"ok|okay|yes|no|thanks|approve|cancel|retry|undo|delete"
    r"|ок|да|нет|верно|спасибо|подтвердить|отмена|отменить|повторить|удалить"
)
_IT_IS = re.compile(r"^(?:it is|it['’]s|this is|это) (?:an? )?")
_OFFSET = re.compile(r"(?:episode )?(?:offset|сдвиг)(?: серий)?:? ?([-+−]?[0-9]{1,4})\b", re.I)


def text_of(message: Message) -> str:
    """Its raw text, and any magnet behind a link or a button."""
    entities = (*message.entities, *message.caption_entities)
    rows = message.reply_markup.inline_keyboard if message.reply_markup else ()
    urls = [entity.url for entity in entities] + [key.url for row in rows for key in row]
    hidden = [url for url in urls if url and re.search(r"magnet(?::|%3A)", url, re.IGNORECASE)]
    blocks = _texts_in(message.to_dict().get("rich_message"))
    return "\n".join(filter(None, [message.text or message.caption, *blocks, *hidden]))


def may_go_on(message: Message) -> bool:
    """Apps cut a long text into messages, with nothing to tie them together."""
    return units(message.text or "") >= _NEAR_THE_LIMIT


def continuation(message: Message, later: Sequence[Update]) -> Update | None:
    for update in later:
        other = update.message
        if other and (other.chat_id, other.from_user) == (message.chat_id, message.from_user):
            is_soon = (other.date - message.date).total_seconds() <= _SECONDS_APART
            is_text = other.text and not re.match(r"/[a-z]+\d*(?:@|$)", other.text)
            return update if is_soon and is_text else None
    return None


def joined(first: str, second: str) -> str:
    """A cut between words swallows its space, but a magnet has none to swallow."""
    in_magnet = re.search(r"magnet:\S*\Z", first, re.IGNORECASE)
    is_cut = in_magnet and not second.lower().startswith("magnet:")
    return first + ("" if is_cut else "\n") + second


def read_correction(text: str) -> Patch | None:
    """`Salt Road 2021`, `season 2`, `2019`, `series`, `offset -12`. None for a whole post."""
    text = text.strip()
    said = text.lower().strip("!. ")
    if _NOT_A_TITLE.fullmatch(said):
        return Patch()
    if kind := _KINDS.get(_IT_IS.sub("", said)):
        return Patch(kind=kind)
    if year := re.fullmatch(
        r"(?:year|год)?:? ?((?:18|19|20)[0-9]{2})(?: ?г(?:од|\.)?)?", text, re.I
    ):
        return Patch(year=int(year[1]))
    if re.fullmatch(r"[0-9]{1,2}", text):
        return Patch(season=int(text), kind=Kind.EPISODE)
    offset = _OFFSET.search(text)
    name = parse_name(_OFFSET.sub("", text).strip(" ,"), bare_numbers=False)
    season = name.seasons[0] if len(name.seasons) == 1 and name.seasons[0] < 100 else None
    if len(text) > 200 or "\n" in text or not (name.title or offset or season is not None):
        return None
    return Patch(
        title=name.title or None,
        year=name.year,
        season=season,
        kind=Kind.EPISODE if name.is_series else None,
        episode_offset=int(offset[1].replace("−", "-")) if offset else None,
    )


def _texts_in(block: object) -> Iterator[str]:
    if isinstance(block, dict):
        for key, value in block.items():
            is_text = key in ("text", "url") and isinstance(value, str)
            yield from [value] if is_text else _texts_in(value)
    elif isinstance(block, list):
        for each in block:
            yield from [each] if isinstance(each, str) else _texts_in(each)
