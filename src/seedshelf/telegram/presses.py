"""What a button carries, in far fewer than Telegram's 64 bytes."""

import hashlib
import re
from dataclasses import dataclass
from typing import Self

from seedshelf.domain.download import Download
from seedshelf.domain.plan import Plan

RETRY_ALL, LIST, PICK, KIND, CONFLICTS = "retry-all", "list", "pick", "kind", "conflicts"


@dataclass(frozen=True)
class Press:
    verb: str
    number: int = 0
    """A download's id, or the list's cursor."""
    seen: str = ""
    """How the download stood when the button was made."""
    choice: str = ""

    def __str__(self) -> str:
        return f"{self.verb}:{self.number}:{self.seen}:{self.choice}"

    @classmethod
    def read(cls, data: str | None) -> Self | None:
        parts = re.fullmatch(r"([a-z-]+):([0-9]{1,18}):([\w.]*):(\w*)", data or "")
        return cls(parts[1], int(parts[2]), parts[3], parts[4]) if parts else None


def standing(download: Download, plan: Plan | None) -> str:
    """A plan changes without a move, and nobody should approve one that they have not seen."""
    if plan is None:
        return str(download.revision)
    shown = [(f.target, f.conflict) for f in plan.files], [each.id for each in plan.candidates]
    return f"{download.revision}.{hashlib.sha256(ascii(shown).encode()).hexdigest()[:8]}"
