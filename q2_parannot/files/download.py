"""Fetching references. Nothing else in the package touches the network."""

import hashlib
import logging
import re
import shutil
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse, InvalidURL
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import msgspec
from tqdm import tqdm

from q2_parannot import __version__
from q2_parannot.errors import InputError, RunError
from q2_parannot.lazy import filelock

from .archives import DamagedArchiveError
from .user_cache import user_cache

# Seconds to wait after each attempt in a row that got no further. One more ends the download.
_PAUSES = (1, 3, 10, 30)
_SILENCE_SECONDS = 60

logger = logging.getLogger(__name__)


@contextmanager
def download_folder(url: str) -> Iterator[Path]:
    """Yield the folder for what is fetched from `url`, with whatever an earlier run left there.

    One run has it at a time. It is removed if the block succeeds, and otherwise kept.
    """
    folder = user_cache("downloads") / hashlib.sha256(url.encode()).hexdigest()[:16]
    lock = filelock.FileLock(folder.with_suffix(".lock"))
    try:
        lock.acquire(timeout=0)
    except filelock.Timeout:
        logger.warning(f"Waiting for another run that is fetching {url}.")
        lock.acquire()
    try:
        folder.mkdir(exist_ok=True)
        yield folder
    except DamagedArchiveError:
        shutil.rmtree(folder)  # or every later run would fail on the same bytes
        raise
    except (InputError, RunError) as error:
        if not any(path.is_file() for path in folder.rglob("*")):
            shutil.rmtree(folder)
            raise
        raise type(error)(
            f"{error} What was downloaded is kept for the next run in {folder}. Delete that folder "
            "to start afresh."
        ) from error
    else:
        shutil.rmtree(folder)
    finally:
        lock.release()


def download(
    url: str, target: Path, room: Sequence[tuple[Path, float]] = (), progress: bool = True
) -> Path:
    """Make `target` a whole copy of the file now at `url`, going on from what it already holds.

    Args:
        room: Folders that the file's import will fill, each with how many times the file's size
            it will take there. Space is checked before anything is written.
        progress: Whether to show a progress bar.
    """
    if not re.match(r"(https?|ftp)://", url, re.IGNORECASE):
        raise InputError(f"{url!r} is not an address that starts with https://, http:// or ftp://.")
    transfer = _Transfer(url, target, room, progress)
    furthest, pauses = transfer.held, iter(_PAUSES)
    while True:
        before = transfer.held
        try:
            transfer.attempt()
            return target
        except _InterruptedError as error:
            # A server that always starts over has to beat its best, or this might never end.
            if transfer.held > (before if transfer.resumed else furthest):
                furthest, pauses = max(furthest, transfer.held), iter(_PAUSES)
            elif (pause := next(pauses, None)) is not None:
                time.sleep(pause)
            else:
                raise _failure(
                    url, f"{len(_PAUSES) + 1} attempts in a row got no further ({error})"
                ) from error
        except OSError as error:
            raise RunError(
                f"q2-parannot could not write {target}: {error.strerror}. Make room there, or set "
                "XDG_CACHE_HOME to a folder on another disk."
            ) from error


class _InterruptedError(Exception):
    """An attempt failed in a way that the next may not."""


class _Version(msgspec.Struct):
    """Which content an address had. Bytes are only ever joined to those of an equal version."""

    validator: str | None = None
    size: int | None = None

    @property
    def known(self) -> bool:
        return self.validator is not None and self.size is not None


@dataclass
class _Transfer:
    url: str
    target: Path
    room: Sequence[tuple[Path, float]]
    progress: bool
    resumed: bool = False  # whether the last attempt went on from earlier bytes

    @property
    def held(self) -> int:
        return self.target.stat().st_size if self.target.exists() else 0

    @property
    def _version_file(self) -> Path:
        return self.target.with_name(f".{self.target.name}.version")

    def attempt(self) -> None:
        """Ask once for what is missing, and write as much of it as arrives."""
        self.resumed, kept = False, self._kept_version()
        # From the last byte held, so that the range is valid for a finished file too.
        asked = max(self.held - 1, 0) if kept.known else 0
        with self._request(asked, kept) as response:
            start, version = _describe(response)
            same = version.known and version == kept
            if same and self.held == version.size:
                self._check_room(version.size, self.held)
                return
            if start and not (same and start == asked):
                self.target.unlink(missing_ok=True)
                raise _InterruptedError("the server sent a part that does not fit")
            if not start:
                self.target.unlink(missing_ok=True)  # first: old bytes never get a new version
            self._check_room(version.size or 0, start)
            if not start:
                self._version_file.write_bytes(msgspec.json.encode(version))
            self.resumed = start > 0
            self._receive(response, start, version.size)
        if version.size not in (None, self.held):
            raise _InterruptedError(f"{self.held:,} of {version.size:,} bytes arrived")

    def _kept_version(self) -> _Version:
        with suppress(FileNotFoundError, msgspec.DecodeError):
            return msgspec.json.decode(self._version_file.read_bytes(), type=_Version)
        return _Version()

    def _request(self, start: int, kept: _Version) -> HTTPResponse:
        headers = {"User-Agent": f"q2-parannot/{__version__}"}
        if start:
            headers |= {"Range": f"bytes={start}-", "If-Range": str(kept.validator)}
        try:
            return urlopen(Request(self.url, headers=headers), timeout=_SILENCE_SECONDS)
        except HTTPError as error:
            error.close()
            if start and error.code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                self.target.unlink()
            elif error.code < 500 and error.code not in (408, 429):  # too slow; too many requests
                raise _failure(self.url, error) from error
            raise _InterruptedError(error) from error
        except (InvalidURL, ValueError) as error:
            raise _failure(self.url, error) from error
        except (OSError, HTTPException) as error:
            raise _InterruptedError(error) from error

    def _receive(self, response: HTTPResponse, start: int, size: int | None) -> None:
        self.target.touch()
        with (
            self.target.open("r+b") as file,
            tqdm(
                desc=self.target.name,
                total=size,
                initial=start,
                unit="B",
                unit_scale=True,
                disable=not self.progress,
            ) as bar,
        ):
            file.seek(start)
            for block in _blocks(response):
                bar.update(file.write(block))

    def _check_room(self, size: int, held: int) -> None:
        """Refuse unless each disk has room for all that the download and its import add to it."""
        needs = [(self.target.parent, size - held)]
        needs += [(folder, round(times * size)) for folder, times in self.room]
        on_disk: Counter[int] = Counter()
        for folder, need in needs:
            on_disk[folder.stat().st_dev] += need
        for folder, _ in needs:
            need, free = on_disk[folder.stat().st_dev], shutil.disk_usage(folder).free
            if need > free:
                raise RunError(
                    f"Fetching {self.url} needs about {need / 1e6:,.0f} MB on the disk of "
                    f"{folder}, which has {free / 1e6:,.0f} MB free. Make room, or set "
                    "XDG_CACHE_HOME (for the download) and TMPDIR (for its import) to folders on "
                    "a larger disk."
                )


def _describe(response: HTTPResponse) -> tuple[int, _Version]:
    """Return where in the file a response starts, and which version of the file it is from."""
    headers = response.headers
    tag, modified = headers["ETag"], headers["Last-Modified"]
    if tag and not tag.startswith("W/"):  # a weak tag does not promise the same bytes
        validator = tag
    else:  # nor does the present second, in which the file may change again
        validator = modified if modified != headers["Date"] else None
    if response.status != HTTPStatus.PARTIAL_CONTENT:
        length = headers.get("Content-Length", "")
        return 0, _Version(validator, int(length) if length.isdecimal() else None)
    if not (part := re.fullmatch(r"bytes (\d+)-\d+/(\d+)", headers.get("Content-Range", ""))):
        raise _InterruptedError("the server sent a part without saying which")
    return int(part[1]), _Version(validator, int(part[2]))


def _blocks(response: HTTPResponse) -> Iterator[bytes]:
    """Yield bytes as they arrive, telling the network's faults apart from the disk's."""
    try:
        while block := response.read1(2**20):
            yield block
    except (OSError, HTTPException) as error:
        raise _InterruptedError(error) from error


def _failure(url: str, reason: object) -> InputError:
    return InputError(
        f"q2-parannot could not download {url}: {reason}. Check the address and the connection, or "
        "download the files elsewhere and import them."
    )
