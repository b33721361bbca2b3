"""The formats that are read. To add one, write its module and give it a row in FORMATS."""

import re
from typing import NamedTuple

from engine.errors import DataError
from engine.reading.options import FileOptions


class Format(NamedTuple):
    module: str
    """It has `read(name, content, options, progress)`, and is imported when it is needed."""
    signature: bytes | str
    """A pattern for the start of the file: its bytes, or else its decoded text."""
    endings: str
    """For listing a folder's data. A file that is opened goes by its signature."""
    options: frozenset[str] = frozenset({"encoding"})
    """The options that have an effect on it."""


_ALL = frozenset(FileOptions.declared())
WORKBOOK = Format(
    "formats.workbook",
    rb"PK\x03\x04|\xd0\xcf\x11\xe0",  # xlsx and ods are zip archives; xls is a compound file.
    ".xlsx .xlsm .xlsb .xls .ods",
    _ALL - {"delimiter", "encoding"},
)
FORMATS = (
    WORKBOOK,
    Format("formats.labelled", rb"\$FL[23]", ".sav .zsav"),
    Format("formats.labelled", rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01", ".dta"),
    Format("formats.parquet", rb"PAR1\x15", ".parquet .pq", frozenset()),
    Format("formats.arff", r"(?i)(?:\s*+%.*+)*+\s*+@relation\b", ".arff"),
    Format("formats.fasta", r"(?:\s*+;.*+)*+\s*+>.*\n\s*+[A-Za-z*.? -]+(\n|$)", ".fasta .fa .fna"),
    Format("text.table", "", ".csv .tsv .tab .txt .dat .data .seq", _ALL - {"sheet"}),
)
WORKBOOK_ENDINGS = tuple(WORKBOOK.endings.split())
DATA_ENDINGS = tuple(end + gz for f in FORMATS for end in f.endings.split() for gz in ("", ".gz"))

_UNPACK, _CONVERT = "Unpack it first.", "Save its table as CSV."
_NOT_READ = {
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
    rb"\x1f\x8b": ("packed twice", _UNPACK),
    rb"BZh\d1AY": ("a bzip2 archive", _UNPACK),
    rb"\xfd7zXZ": ("an xz archive", _UNPACK),
    rb"\x28\xb5\x2f\xfd": ("a Zstandard archive", _UNPACK),
    rb"7z\xbc\xaf": ("a 7-Zip archive", _UNPACK),
    rb"Rar!\x1a": ("a RAR archive", _UNPACK),
    rb"(?s).{257}ustar(\0|  \0)": ("a tar archive", _UNPACK),
}


def binary_format(name: str, start: memoryview) -> Format | None:
    """None for text. A known format that is not read is refused by its name."""
    for signature, (kind, advice) in _NOT_READ.items():
        if re.match(signature, start):
            raise DataError(f"{name} is {kind}, which groupup does not read. {advice}")
    binary = (f for f in FORMATS if isinstance(f.signature, bytes) and re.match(f.signature, start))
    return next(binary, None)


def text_format(text: str) -> Format:
    return next(f for f in FORMATS if isinstance(f.signature, str) and re.match(f.signature, text))
