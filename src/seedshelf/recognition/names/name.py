"""What a release name says."""

from dataclasses import dataclass
from enum import IntEnum


class Certainty(IntEnum):
    """How plainly a name marks its episode number."""

    NONE = 0
    BARE = 1
    """Only a number, which may as well belong to the title: `Rocky 2`."""
    STYLED = 2
    """A number where fansub groups put one: `Title - 03`."""
    MARKED = 3
    """`S01E03`, `Episode 3`, `3 серия`."""


@dataclass(frozen=True, slots=True)
class Name:
    titles: tuple[str, ...] = ()
    """Every title given, the original first."""
    year: int | None = None
    seasons: tuple[int, ...] = ()
    episodes: tuple[int, ...] = ()
    date: str | None = None
    certainty: Certainty = Certainty.NONE
    year_is_first: bool = False
    """The year stands with the title or starts a range, so it is when the series began."""
    is_series: bool = False
    """It counts episodes or says so in words, even if it gives no number."""
    is_fansub: bool = False
    is_release: bool = False
    """It has a release's technical tags."""

    @property
    def marks_season(self) -> bool:
        """It gives a season and an episode, and leaves no doubt about them."""
        return bool(self.seasons) and self.certainty is Certainty.MARKED

    @property
    def title(self) -> str:
        return self.titles[0] if self.titles else ""
