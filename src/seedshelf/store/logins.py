"""The web password, and the sessions that were opened with it."""

from datetime import timedelta
from sqlite3 import Connection

from seedshelf.store.database import Table, reads, writes
from seedshelf.store.rows import insert, to_sql


class Logins(Table):
    @reads
    def password_hash(self, db: Connection) -> str | None:
        row = db.execute("SELECT hash FROM password").fetchone()
        return row[0] if row else None

    @writes
    def set_password_hash(self, db: Connection, value: str) -> None:
        """Whoever knew the old one is logged out."""
        db.execute("INSERT OR REPLACE INTO password VALUES (1, ?)", (value,))
        db.execute("DELETE FROM sessions")

    @writes
    def open_session(self, db: Connection, digest: str, length: timedelta) -> None:
        db.execute("DELETE FROM sessions WHERE expires_at <= ?", (to_sql(self.now()),))
        insert(db, "sessions", digest=digest, expires_at=self.now() + length)

    @reads
    def is_open(self, db: Connection, digest: str) -> bool:
        sql = "SELECT 1 FROM sessions WHERE digest = ? AND expires_at > ?"
        return db.execute(sql, (digest, to_sql(self.now()))).fetchone() is not None

    @writes
    def close_session(self, db: Connection, digest: str) -> None:
        db.execute("DELETE FROM sessions WHERE digest = ?", (digest,))
