"""The kinds of file: the endings of those that are read, and what a file's first bytes say."""

import re
from enum import Enum, auto

from engine.errors import DataError

WORKBOOK_ENDINGS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_TEXT = (".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".seq", ".arff", ".fasta", ".fa", ".fna")
DATA_ENDINGS = (*_TEXT, *(f"{end}.gz" for end in _TEXT), *WORKBOOK_ENDINGS, ".sav", ".zsav", ".dta")
"""For listing a folder's data. A file that is opened goes by its content, whatever its name."""


class Format(Enum):
    TEXT = auto()
    GZIP = auto()
    WORKBOOK = auto()
    SPSS = auto()
    STATA = auto()


_READ = {
    rb"\x1f\x8b": Format.GZIP,
    # xlsx and ods are zip archives; xls is a compound file.
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": Format.WORKBOOK,
    rb"\$FL[23]": Format.SPSS,
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01": Format.STATA,
}
_UNPACK, _CONVERT = "Unpack it first.", "Save its table as CSV."
_NOT_READ = {
    rb"PAR1\x15": ("a Parquet file", _CONVERT),
    rb"ARROW1\0|FEA1\0": ("an Arrow or Feather file", _CONVERT),
    rb"\x89HDF": ("an HDF5 file", _CONVERT),
    rb"\x93NUMPY": ("a NumPy array", "Save it with numpy.savetxt."),
    rb"\x80[\x02-\x05]": ("a Python pickle", _CONVERT),
    rb"RD[XAB][23]\n|X\n\0\0\0": ("an R data file", "Save its table with write.csv."),
    rb"MATLAB \d\.\d MAT": ("a MATLAB file", _CONVERT),
    rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}": ("a SAS file", _CONVERT),
    rb"SQLite format 3\0": ("an SQLite database", _CONVERT),
    rb"%PDF-": ("a PDF document", _CONVERT),
    rb"\{\\rtf": ("an RTF document", "Save it as plain text."),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*": ("a picture", "Give a table, such as CSV."),
    rb"BZh\d1AY": ("a bzip2 archive", _UNPACK),
    rb"\xfd7zXZ": ("an xz archive", _UNPACK),
    rb"\x28\xb5\x2f\xfd": ("a Zstandard archive", _UNPACK),
    rb"7z\xbc\xaf": ("a 7-Zip archive", _UNPACK),
    rb"Rar!\x1a": ("a RAR archive", _UNPACK),
    rb"(?s).{257}ustar(\0|  \0)": ("a tar archive", _UNPACK),
}
# By a part that the archive holds.
_ZIPPED = {
    "word/document.xml": ("a Word document", _CONVERT),
    "ppt/presentation.xml": ("a PowerPoint presentation", _CONVERT),
    "Index/Document.iwa": ("a Numbers or Pages document", _CONVERT),
}
_WORKBOOK_PARTS = ("xl/workbook.xml", "xl/workbook.bin", "content.xml")


def format_of(name: str, start: bytes) -> Format:
    """Refuses, as what it is, a known kind of file that cannot be read."""
    for signature, (kind, advice) in _NOT_READ.items():
        if re.match(signature, start):
            raise _unread(name, kind, advice)
    return next((kind for mark, kind in _READ.items() if re.match(mark, start)), Format.TEXT)


def check_is_workbook(name: str, parts: list[str]) -> None:
    """`parts` are the names within a zip archive."""
    if not any(part.replace("\\", "/").lower() in _WORKBOOK_PARTS for part in parts):
        known = (_ZIPPED[part] for part in parts if part in _ZIPPED)
        raise _unread(name, *next(known, ("a zip archive", _UNPACK)))


def _unread(name: str, kind: str, advice: str) -> DataError:
    return DataError(f"{name} is {kind}, which groupup does not read. {advice}")
