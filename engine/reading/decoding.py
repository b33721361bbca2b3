"""From bytes to text."""

import codecs
import re

from engine.errors import DataError, SettingError
from engine.progress import Progress

# Any further encoding garbles more files than it mends: Windows-1250 takes Spanish ones.
_GUESSED = {
    "cp1252": "Western European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "gb18030": "Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
}
# The library's measure of garbled text, past which a Western reading loses its place; measured on
# simulated tables. Bytes seldom fit a multi-byte encoding by chance, so less will do against one.
_GARBLED, _GARBLED_BESIDE_MULTI_BYTE = 0.9, 0.5
# All but white space and the escape that starts a colour. A tenth of random bytes are such.
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1e]")
_MOST_CONTROL = 0.03
_JUDGED_CHARACTERS = 4096


def decoded(
    name: str, content: bytearray, encoding: str | None, progress: Progress
) -> tuple[str, tuple[str, ...]]:
    """The text, with its lines ending in \\n; and a note on an encoding that was a guess."""
    if encoding or content.startswith(codecs.BOM_UTF8):
        text, taken = _as_declared(name, content, encoding), ""
    else:
        text, taken = _as_guessed(name, content)
    top = text[:_JUDGED_CHARACTERS]
    if len(_CONTROL.findall(top)) > max(1, _MOST_CONTROL * len(top)):
        raise _no_text(name)
    # Python's csv module ends lines with the first of these on Windows, if it is used carelessly.
    for line_end in ("\r\r\n", "\r\n", "\r"):
        progress("reading", 0)
        text = text.replace(line_end, "\n") if "\r" in text else text
    if taken not in _GUESSED or text.isascii():
        return text, ()
    return text, (
        f"Read the text as {taken} ({_GUESSED[taken]}). If letters look wrong, "
        "give --encoding, such as cp1250 for Central European.",
    )


def _as_guessed(name: str, content: bytearray) -> tuple[str, str]:
    from charset_normalizer import from_bytes  # Slow to import, and generators need none.

    # A table is mostly punctuation, which at the usual threshold counts as garbled text.
    tried = ["utf_8", "utf_16", *_GUESSED]
    readings = from_bytes(content, cp_isolation=tried, threshold=10)
    if (best := readings.best()) is None:
        raise _no_text(name)
    garbled = _GARBLED_BESIDE_MULTI_BYTE if content and best.multi_byte_usage else _GARBLED
    # On so few words its own order puts h鰆d before höjd, so the commonest encodings go first.
    match = min(
        readings,
        key=lambda each: (
            "utf_8" not in each.could_be_from_charset,
            "cp1252" not in each.could_be_from_charset or each.chaos > garbled,
        ),
    )
    return str(match), next(each for each in tried if each in match.could_be_from_charset)


def _as_declared(name: str, content: bytearray, encoding: str | None) -> str:
    """By the user, or else by UTF-8's byte order mark."""
    codec = encoding or "utf-8"
    try:
        return content.decode(codec).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        above = content[: error.start].decode(codec, "replace")
        line = 1 + max(above.count("\n"), above.count("\r"))
        if encoding:
            problem = f"Line {line:,} of {name} is not {encoding}. Try another encoding."
            raise SettingError("encoding", problem) from None
        raise DataError(
            f"{name} is marked as UTF-8, but line {line:,} is not. It may have been pasted in "
            "from another file: type it again."
        ) from None


def _no_text(name: str) -> DataError:
    return DataError(
        f"{name} is a binary file, or text in an unusual encoding. "
        "Save its table as CSV in UTF-8, or name the encoding with --encoding."
    )
