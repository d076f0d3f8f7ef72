"""The whole corpus. Cases in `known-misses.txt` may be wrong, but a torrent never silently."""

import pytest

from tests.support.corpus import FOLDER, cases, judge_torrent, name_is_right

KNOWN_MISSES = set((FOLDER / "known-misses.txt").read_text().splitlines())


@pytest.mark.parametrize("file", ["torrents", "torrents-held-out"])
def test_whole_torrents(file):
    verdicts = {case["id"]: judge_torrent(case) for case in cases(file)}
    assert {key for key, verdict in verdicts.items() if verdict != "right"} <= KNOWN_MISSES
    assert "wrong, not asked" not in verdicts.values()


@pytest.mark.parametrize("file", ["names", "names-held-out"])
def test_names(file):
    assert {case["name"] for case in cases(file) if not name_is_right(case)} <= KNOWN_MISSES
