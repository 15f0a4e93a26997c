"""File contents by blob id, through one long-lived `git cat-file`."""

import os
import subprocess
import threading
from collections.abc import Iterable, Sequence

from dbt_fallout.domain.errors import FalloutError
from dbt_fallout.git.process import Git

# A round of requests must fit the smallest pipe (4 kB), or both sides could wait for ever.
_ROUND = 60
_LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:"


def blob_id(content: bytes, algorithm: str = "sha1") -> str:
    """The id that git would give this content."""
    import hashlib

    digest = hashlib.new(algorithm, b"blob %d\0" % len(content), usedforsecurity=False)
    digest.update(content)
    return digest.hexdigest()


class Blobs:
    """A repository's blobs, its submodules', and some that exist only in memory."""

    def __init__(self, git: Git, common_dir: str, algorithm: str) -> None:
        self._git = git
        self._common_dir = common_dir
        self.algorithm = algorithm
        self._held: dict[str, bytes] = {}
        self._others: list[Blobs] = []
        self._process: subprocess.Popen[bytes] | None = None
        self._owner = os.getpid()
        self._lock = threading.Lock()

    def hold(self, content: bytes) -> str:
        """Makes `content` readable by its id, without writing it to the repository."""
        key = blob_id(content, self.algorithm)
        self._held[key] = content
        return key

    def also_from(self, other: "Blobs") -> None:
        self._others.append(other)

    def read(self, key: str) -> bytes:
        return self.read_many([key])[key]

    def read_many(self, keys: Iterable[str]) -> dict[str, bytes]:
        wanted = list(dict.fromkeys(keys))
        found = self._available(wanted)
        if missing := [key for key in wanted if key not in found]:
            raise FalloutError(
                f"The repository does not hold the file content {missing[0]}.",
                "In a partial clone, fetch the contents: git fetch --refetch --no-filter. "
                "Otherwise run git fsck.",
            )
        return found

    def close(self) -> None:
        for other in self._others:
            other.close()
        process, self._process = self._process, None
        if process is not None and self._owner == os.getpid():
            # It only reads, and a forked worker may still hold its input open.
            process.kill()
            process.communicate()

    def __del__(self) -> None:
        self.close()

    def _available(self, keys: Sequence[str]) -> dict[str, bytes]:
        found = {key: self._held[key] for key in keys if key in self._held}
        rest = [key for key in keys if key not in found]
        with self._lock:
            for start in range(0, len(rest), _ROUND):
                found.update(self._ask(rest[start : start + _ROUND]))
        for other in self._others:
            found.update(other._available([key for key in rest if key not in found]))
        return found

    def _ask(self, keys: Sequence[str]) -> dict[str, bytes]:
        if self._process is None or self._owner != os.getpid() or self._process.poll() is not None:
            self._process = self._git.start("cat-file", "--batch", errors=subprocess.DEVNULL)
            self._owner = os.getpid()
        requests, replies = self._process.stdin, self._process.stdout
        assert requests is not None and replies is not None
        requests.write("".join(f"{key}\n" for key in keys).encode("ascii"))
        requests.flush()
        found = {}
        for key in keys:
            header = replies.readline().split()
            if len(header) == 3:
                content = replies.read(int(header[2]))
                if replies.read(1):
                    found[key] = self._behind_pointer(content)
        return found

    def _behind_pointer(self, content: bytes) -> bytes:
        """Large seeds are often kept in Git LFS, whose local store is plain files."""
        if not content.startswith(_LFS_POINTER):
            return content
        name = content[len(_LFS_POINTER) :][:64].decode("ascii", "replace")
        path = os.path.join(self._common_dir, "lfs", "objects", name[:2], name[2:4], name)
        if not name.isalnum() or not os.path.isfile(path):
            return content
        with open(path, "rb") as file:
            return file.read()
