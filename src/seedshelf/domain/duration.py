"""Durations as they are written in the settings: `500ms`, `90s`, `1h30m`, `2d`."""

import re
from datetime import timedelta

_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_PART = re.compile(r"([0-9]{1,9}(?:\.[0-9]{1,9})?) ?(ms|s|m|h|d) ?")
_LONGEST = timedelta(days=36500)


def parse_duration(text: str) -> timedelta:
    rest, seconds = text.strip().lower(), 0.0
    while part := _PART.match(rest):
        seconds += float(part[1]) * _SECONDS[part[2]]
        rest = rest[part.end() :]
    if rest or not text.strip():
        raise ValueError(f"{text!r} is not a duration; write it like 500ms, 90s, 1h30m or 2d")
    if seconds > _LONGEST.total_seconds():
        raise ValueError(f"{text!r} is longer than a hundred years")
    return timedelta(seconds=seconds)
