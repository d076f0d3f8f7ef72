"""Which download a hash belongs to. Each function runs inside a transaction."""

from datetime import datetime
from sqlite3 import Connection

from seedshelf.domain.download import ACTIVE, HOLDS_HASH, WORKER, Download, Move, State
from seedshelf.domain.hashes import Hashes
from seedshelf.domain.magnet import with_leads
from seedshelf.domain.source import MAX_TEXT, Source, Submission
from seedshelf.domain.text import say
from seedshelf.store import moves
from seedshelf.store.rows import insert, select_downloads


def holders(db: Connection, hashes: Hashes) -> list[Download]:
    """The downloads of this torrent that no newer one has replaced, oldest first.

    There are two only while a hybrid torrent is known by a different hash to each.
    """
    found = select_downloads(db, "WHERE infohash_v1 = ? OR infohash_v2 = ?", hashes.v1, hashes.v2)
    return sorted((d for d in found if not d.superseded_by), key=lambda download: download.id)


def create(
    db: Connection,
    sent: Submission,
    first: Move,
    author: str,
    now: datetime,
    changes: moves.Changes,
) -> Download:
    """Store a new download, which takes the hash and the folder of any ended one."""
    earlier = holders(db, sent.hashes)
    hashes = sent.hashes
    inherited: dict[str, object] = {}
    for old in earlier:
        hashes = hashes.merge(old.hashes)
        inherited = {name: getattr(old, name) for name in ("client", "folder", "owned", "added_on")}
    download_id = insert(
        db,
        "downloads",
        state=first.to,
        infohash_v1=hashes.v1,
        infohash_v2=hashes.v2,
        source_name=sent.source_name,
        size=sent.size,
        tracker=sent.tracker,
        context=sent.context,
        author=author,
        created_at=now,
        updated_at=now,
        **{**inherited, **changes},
    )
    keep_source(db, download_id, sent.source)
    for old in earlier:
        keep_source(db, download_id, source_of(db, old.id))
        _supersede(db, old, download_id)
    moves.record(db, download_id, None, first, author, now)
    download = moves.fetch(db, download_id)
    moves.index_for_search(db, download)
    return download


def learn_hashes(db: Connection, download: Download, hashes: Hashes, now: datetime) -> Download:
    """Give a download its torrent's other hash. Returns the download that now has the torrent."""
    hashes = download.hashes.merge(hashes)
    rivals = holders(db, hashes)
    if not rivals or (len(rivals) == 1 and rivals[0].hashes == hashes):
        return rivals[0] if rivals else download
    keeper = next((d for d in rivals if d.state in HOLDS_HASH), rivals[-1])
    for other in rivals:
        if other is keeper:
            continue
        if other.state in ACTIVE:
            same = say("It turned out to be the same torrent as download {id}.", id=keeper.id)
            other = moves.move(db, other, Move(State.CANCELLED, same), WORKER, now, {}) or other
        keep_source(db, keeper.id, source_of(db, other.id))
        _supersede(db, other, keeper.id)
        keeper = add_context(db, keeper, other.context)
    return moves.change(db, keeper.id, {"infohash_v1": hashes.v1, "infohash_v2": hashes.v2})


def add_context(db: Connection, download: Download, context: str) -> Download:
    merged = f"{download.context}\n{context}".strip()
    if context in download.context or len(merged.encode()) > MAX_TEXT:
        return download
    db.execute("UPDATE plans SET stale = 1 WHERE download_id = ? AND NOT approved", (download.id,))
    return moves.change(db, download.id, {"context": merged})


def source_of(db: Connection, download_id: int) -> Source:
    found = db.execute("SELECT magnet, torrent FROM sources WHERE download_id = ?", (download_id,))
    return Source(*(found.fetchone() or ()))


def keep_source(db: Connection, download_id: int, source: Source) -> bool:
    """Keep what was lacking: the .torrent file, or a magnet's trackers. True if anything was."""
    sql = "SELECT magnet, torrent IS NOT NULL FROM sources WHERE download_id = ?"
    old, has_torrent = db.execute(sql, (download_id,)).fetchone() or (None, False)
    magnet = with_leads(old, source.magnet) if old and source.magnet else old or source.magnet
    if magnet == old and (has_torrent or not source.torrent):
        return False
    db.execute(
        "INSERT INTO sources VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET"
        " magnet = excluded.magnet, torrent = coalesce(torrent, excluded.torrent)",
        (download_id, magnet, source.torrent),
    )
    return True


def _supersede(db: Connection, old: Download, newer_id: int) -> None:
    # The new revision defeats a retry or a delete that read the old download a moment ago.
    db.execute(
        "UPDATE downloads SET superseded_by = ?, command = NULL, revision = revision + 1"
        " WHERE id = ?",
        (newer_id, old.id),
    )
