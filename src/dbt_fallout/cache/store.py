"""Results remembered between runs, by the content that they were worked out from.

One SQLite file of checksummed MessagePack values. It only ever saves time: whatever goes wrong
with it (damage, a lock, a read-only folder) turns into a miss.
"""

import sqlite3
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from dbt_fallout.cache.version import code_version
from dbt_fallout.domain.digest import digest

T = TypeVar("T")

FILE_NAME = "cache.db"
MAX_BYTES = 512 * 1024 * 1024
_FLUSH_BYTES = 16 * 1024 * 1024
_LOCK_WAIT_SECONDS = 2.0
_DAY = 86_400
# SQLite quotes a damaged schema in its message, which Python may then fail to decode.
_FAILURES = (sqlite3.Error, UnicodeError)
_SCHEMA = """
create table if not exists entries
(key blob primary key, day integer not null, checksum integer not null, value blob not null)
"""

_encode = msgspec.msgpack.Encoder(enc_hook=str).encode


decoder: Callable[[Any], "msgspec.msgpack.Decoder[Any]"] = cache(msgspec.msgpack.Decoder)


class Cache:
    """`Cache()` keeps nothing beyond this process. Keys are anything that `digest` takes."""

    def __init__(self, folder: Path | None = None, max_bytes: int = MAX_BYTES) -> None:
        self._folder = folder
        self._max_bytes = max_bytes
        self._connection: sqlite3.Connection | None = None
        self._pending: dict[bytes, bytes] = {}
        self._pending_bytes = 0
        self._touched: list[bytes] = []
        self._today = int(time.time() // _DAY)

    def get(self, kind: str, key: object, type: "type[T]") -> T | None:
        """What `put` stored, as this type; None if there is nothing sound."""
        address = _address(kind, key)
        data = self._pending.get(address) or self._read(address)
        if data is None:
            return None
        try:
            value: T = decoder(type).decode(data)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            return None
        return value

    def put(self, kind: str, key: object, value: object) -> None:
        try:
            data = _encode(value)
        except (UnicodeError, OverflowError, TypeError, RecursionError):
            return
        self.put_packed(kind, key, data)

    def put_packed(self, kind: str, key: object, data: bytes) -> None:
        """`put`, for a value that is MessagePack already."""
        self._pending[_address(kind, key)] = data
        self._pending_bytes += len(data)
        if self._pending_bytes > _FLUSH_BYTES and self._folder:
            self.flush()

    def flush(self) -> None:
        """Writes what is new in one transaction."""
        if not self._folder or not (self._pending or self._touched):
            return
        pending, self._pending, self._pending_bytes = self._pending, {}, 0
        touched, self._touched = self._touched, []
        connection = self._connect(create=True)
        if connection is None:
            return
        rows = ((key, self._today, zlib.crc32(key + v), v) for key, v in sorted(pending.items()))
        try:
            with connection:
                connection.executemany("replace into entries values (?, ?, ?, ?)", rows)
                connection.executemany(
                    "update entries set day = ? where key = ?", ((self._today, k) for k in touched)
                )
                self._evict(connection)
        except _FAILURES as error:
            self._recover(error)

    def close(self) -> None:
        self.flush()
        self._disconnect()

    def _read(self, address: bytes) -> bytes | None:
        connection = self._connect(create=False)
        if connection is None:
            return None
        try:
            rows = connection.execute(
                "select day, checksum, value from entries where key = ?", (address,)
            ).fetchall()
        except _FAILURES as error:
            self._recover(error)
            return None
        for day, checksum, value in rows:
            if isinstance(value, bytes) and zlib.crc32(address + value) == checksum:
                if day != self._today:
                    self._touched.append(address)
                return value
        return None

    def _connect(self, *, create: bool) -> sqlite3.Connection | None:
        if self._connection or not self._folder:
            return self._connection
        path = self._folder / FILE_NAME
        try:
            if create:
                prepare(self._folder)
            elif not path.is_file():
                return None
            self._connection = sqlite3.connect(path, _LOCK_WAIT_SECONDS, check_same_thread=False)
            # The journal survives a killed process; the checksums cover a power cut.
            self._connection.execute("pragma synchronous = off")
            self._connection.execute("pragma trusted_schema = off")
            self._connection.execute("pragma page_size = 16384")
            self._connection.execute(_SCHEMA)
        except OSError:
            self._folder = None
        except _FAILURES as error:
            self._recover(error)
        return self._connection

    def _disconnect(self) -> None:
        if self._connection:
            with suppress(sqlite3.Error):
                self._connection.close()
        self._connection = None

    def _recover(self, error: Exception) -> None:
        """Starts a damaged file afresh; after anything else, carries on in memory."""
        self._disconnect()
        folder, self._folder = self._folder, None
        unavailable = ("locked", "busy", "readonly", "unable to open", "full")
        if folder and not any(word in str(error) for word in unavailable):
            with suppress(OSError):
                (folder / FILE_NAME).unlink(missing_ok=True)
                (folder / f"{FILE_NAME}-journal").unlink(missing_ok=True)
                self._folder = folder

    def _evict(self, connection: sqlite3.Connection) -> None:
        """Drops the least recently used half. SQLite reuses their pages."""

        def pragma(name: str) -> int:
            return int(connection.execute(f"pragma {name}").fetchone()[0])

        while (pragma("page_count") - pragma("freelist_count")) * pragma(
            "page_size"
        ) > self._max_bytes:
            deleted = connection.execute(
                "delete from entries where rowid in (select rowid from entries order by day, rowid"
                " limit (select (count(*) + 1) / 2 from entries))"
            )
            if not deleted.rowcount:
                return


def _address(kind: str, key: object) -> bytes:
    return bytes.fromhex(digest(code_version(), kind, key))


def prepare(folder: Path) -> None:
    """Makes the folder, and hides it from git even where `target/` is not ignored."""
    folder.mkdir(parents=True, exist_ok=True)
    ignore = folder / ".gitignore"
    if not ignore.exists():
        ignore.write_text("*\n", encoding="utf-8")
