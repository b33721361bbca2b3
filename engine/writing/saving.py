"""Writing a file whole or not at all, and never over the data that it came from."""

import atexit
import errno
import os
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

from engine.errors import GroupupError
from engine.wording import listing, printable_lines

STANDARD_STREAM = "-"

_STDIN, _STDOUT, _STDERR = 0, 1, 2
_OPEN_FILES = "/proc/self/fd"
_ACCESS_LIST = "system.posix_acl_access"
_ADVICE = {
    errno.ENOSPC: "the disk is full. Free some space, or choose another disk.",
    errno.EDQUOT: "your disk quota is used up. Free some space, or choose another disk.",
    errno.EROFS: "the disk is read-only. Choose another folder.",
    errno.EACCES: "you may not write there. Choose another folder.",
    errno.ENOENT: "its folder does not exist. Make it first, or choose another.",
    errno.ENOTDIR: "a part of its path is not a folder.",
}


class SaveError(GroupupError):
    """A file cannot be written. What was there is as it was."""


@dataclass(frozen=True)
class Destination:
    """Where to write, as the user typed it; `-` is standard output."""

    name: str
    source: Path | None = None
    """The data's file, which is never written to; `-` is standard input."""

    @property
    def path(self) -> str:
        return os.path.expanduser(self.name)

    @property
    def ending(self) -> str:
        """In lower case, with its dot. A name like eps0.5 has no ending."""
        ending = os.path.splitext(self.name)[1].lower()
        return ending if any(map(str.isalpha, ending)) else ""

    @property
    def is_stdout(self) -> bool:
        """Also by another name, such as /dev/stdout or the file that it is redirected to."""
        if self.name == STANDARD_STREAM:
            return True
        return _same(self.path, _STDOUT) and not _same(self.path, os.devnull)

    @property
    def is_stream(self) -> bool:
        """A pipe, a device, or a file that the shell holds open: written to, never replaced."""
        found = _stat(self.path)
        if found and not stat.S_ISREG(found.st_mode) and not stat.S_ISDIR(found.st_mode):
            return True
        descriptor = _same(os.path.dirname(self.path), "/dev/fd")
        return self.is_stdout or _same(self.path, _STDERR) or (descriptor and bool(found))

    @property
    def exists(self) -> bool:
        return os.path.exists(self.path)

    def is_same(self, other: "Destination") -> bool:
        if self.is_stdout or other.is_stdout:
            return self.is_stdout and other.is_stdout
        same_name = os.path.realpath(self.path) == os.path.realpath(other.path)
        return (same_name or _same(self.path, other.path)) and not _same(self.path, os.devnull)

    def check(self) -> None:
        """Refuse now what would fail after the long work."""
        if not self.name or "\0" in self.name:
            raise SaveError("Give the name of a file to write.")
        # Resolved as the write will resolve it: "missing/../data.csv" is data.csv.
        place: str | int = _STDOUT if self.is_stdout else os.path.realpath(self.path)
        source = _STDIN if str(self.source) == STANDARD_STREAM else self.source
        if source is not None and os.path.isfile(source) and _same(place, source):
            raise self.refusal("it is the file that the data came from. Choose another name.")
        if self.is_stream:
            return
        if os.path.isdir(place) or self.path.endswith((os.sep, f"{os.sep}.")):
            raise self.refusal("it is a folder. Add a file name.")
        with self._explaining():
            with suppress(FileNotFoundError):
                if not stat.S_ISREG(os.stat(place).st_mode):
                    raise self.refusal("it is not an ordinary file. Choose another name.")
                if not os.access(place, os.W_OK):
                    raise self.refusal("the file is read-only. Choose another name.")
            with _draft(str(place), 0o600):
                pass

    def check_ending(
        self, what: str, endings: tuple[str, ...], plain: tuple[str, ...] = ()
    ) -> None:
        """Refuse all but `endings`. The `plain` ones, and streams with them, name no format."""
        if self.ending in endings + plain or (plain and self.is_stream):
            return
        how = f"as {self.ending}" if self.ending else "without an ending"
        choices = listing(endings, "or")
        raise self.refusal(f"{what} cannot be written {how}. End the name in {choices}.")

    def save(self, parts: Iterable[str]) -> None:
        """Write text as UTF-8. On any failure, a file that was there stays as it was."""
        with self.writing() as file:
            if file.isatty():  # A file keeps cells as typed; a terminal would act on them.
                parts = (printable_lines(part.replace("\r\n", "\n")) for part in parts)
            for part in parts:
                file.write(part.encode("utf-8", "replace"))

    def save_bytes(self, content: bytes) -> None:
        """As `save`, for binary content, such as a picture."""
        with self.writing() as file:
            if file.isatty():
                raise self.refusal("it is a terminal, and this is not text. Name a file.")
            file.write(content)

    @contextmanager
    def writing(self) -> Iterator[BinaryIO]:
        """A file to write to. It takes the destination's place if the block ends well."""
        self.check()
        with self._explaining():
            if self.is_stream:
                held = _STDOUT if self.is_stdout else _STDERR if _same(self.path, _STDERR) else None
                with open(os.dup(held), "wb") if held else open(self.path, "ab") as stream:
                    yield stream
                return
            real = os.path.realpath(self.path)  # A symbolic link stays, and leads to the new file.
            old = _stat(real)
            with _draft(real, 0o600 if old else 0o666) as (file, publish):
                yield file
                file.flush()
                if old and hasattr(os, "fchown"):  # On Windows the folder decides.
                    _inherit(file.fileno(), real, old)
                os.fsync(file.fileno())
                publish()

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:
            raise  # The reader closed the pipe, as `head` does. That is not an error.
        except OSError as error:
            reason = _ADVICE.get(error.errno or 0, f"{str(error.strerror).lower()}.")
            raise self.refusal(reason) from None

    def refusal(self, reason: str) -> SaveError:
        name = "standard output" if self.name == STANDARD_STREAM else self.name
        return SaveError(f"Cannot write {name}: {reason}")


@contextmanager
def _draft(target: str, mode: int) -> Iterator[tuple[BinaryIO, Callable[[], None]]]:
    """A new file in the target's folder, and a call that puts it in the target's place."""
    draft = Path(target).with_name(f".groupup-{os.urandom(6).hex()}.part")
    unnamed = _unnamed_file(draft.parent, mode)
    descriptor = unnamed or os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)

    def publish() -> None:
        if unnamed:  # Only when given a descriptor does Python follow the link.
            os.link(f"{_OPEN_FILES}/{unnamed}", draft, src_dir_fd=unnamed)
        file.close()  # Windows cannot rename an open file.
        os.replace(draft, target)

    remove = atexit.register(partial(draft.unlink, missing_ok=True))
    try:
        with open(descriptor, "wb") as file:
            yield file, publish
    finally:
        atexit.unregister(remove)  # It is for a user who quits while a thread is writing.
        remove()


def _unnamed_file(folder: Path, mode: int) -> int | None:
    """A file with no name, if the system has them. Not even a killed process leaves it behind."""
    if hasattr(os, "O_TMPFILE") and os.path.isdir(_OPEN_FILES):
        with suppress(OSError):
            return os.open(folder, os.O_WRONLY | os.O_TMPFILE, mode)
    return None


def _inherit(descriptor: int, path: str, old: os.stat_result) -> None:
    """Take over a replaced file's owner, group and permissions, as far as is allowed."""
    mode = stat.S_IMODE(old.st_mode)
    for owner in (-1, old.st_uid):
        with suppress(OSError):
            os.fchown(descriptor, owner, old.st_gid)
    if os.fstat(descriptor).st_gid != old.st_gid:
        mode &= ~stat.S_IRWXG  # They were meant for another group.
    if hasattr(os, "getxattr"):
        with suppress(OSError):  # Most files have no access list.
            os.setxattr(descriptor, _ACCESS_LIST, os.getxattr(path, _ACCESS_LIST))
    with suppress(PermissionError):  # A memory stick may have no permissions to set.
        os.fchmod(descriptor, mode)


def _stat(place: str | Path | int) -> os.stat_result | None:
    try:
        return os.stat(place)
    except (OSError, ValueError):
        return None


def _same(first: str | Path | int, second: str | Path | int) -> bool:
    one, other = _stat(first), _stat(second)
    return bool(one and other and os.path.samestat(one, other))
