"""Read a CSV file as people and spreadsheets save it, given what its columns should be."""

import csv
import re
import unicodedata
from collections.abc import Sequence
from io import StringIO
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from charset_normalizer import from_path

MISSING = ("NA", "N/A", "#N/A", "NaN", "null")
ENCODINGS = ["utf_8", "utf_16", "cp1252", "gb18030"]
SEPARATORS = ",;\t|"
QUOTE = "quotation mark"
NUMBER = r"[-+]?[\d.,]+"
# A Chinese character is two bytes beyond ASCII. Two accents meet only inside a word: "größer".
CHINESE = rb"(?<![A-Za-z])[\x80-\xff]{2}|[\x80-\xff]{2}(?![A-Za-z])"
TITLE_LINES = 50  # the header must be among this many
# The minus sign, invisible marks, and the full-width letters and digits of a Chinese keyboard.
PLAIN = str.maketrans("−", "-", "\u200b\ufeff") | {code + 0xFEE0: code for code in range(33, 127)}


def read_table(
    path: str | PathLike[str],
    numbers: Sequence[str] = (),
    categories: Sequence[str] = (),
    *,
    missing: Sequence[Any] = MISSING,
    decimal: str | None = None,
) -> pd.DataFrame:
    """The named columns of a CSV file, indexed by line. What cannot be read is an error.

    The header is the first line that holds the names, in any letter case, and it shows whether
    commas, semicolons, tabs or bars divide the cells. The text may be UTF-8, UTF-16,
    Windows-1252 or GBK. If the last two cannot be told apart, you are asked for UTF-8.

    Parameters
    ----------
    path
        The file.
    numbers
        The columns to read as numbers. A missing one is NaN.
    categories
        The columns to read as text, trimmed and in lower case. A missing one is "".
    missing
        What the file writes for a missing value, besides an empty cell: words or numbers.
    decimal
        "." or ",". The other mark may separate thousands. By default it is the one that suits
        every number in the file. If both do, as when there is only 1,074 to go by, you are asked.
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be ".", "," or None, not {decimal!r}.')
    if any(isinstance(names, str) for names in (numbers, categories, missing)):
        raise ValueError('Give the columns and the missing values as lists, such as ["age"].')
    names = [*numbers, *categories]
    if twice := [name for name in names if list(map(tidy, names)).count(tidy(name)) > 1]:
        raise ValueError(f"The column {twice[0]!r} is named twice. Give each column one role.")
    cells, separator = read_cells(path, names)
    absent = {"", *map(tidy, missing)}
    text = cells[list(numbers)].mask(cells.isin(absent))
    if separator == "," and not text.stack().astype(str).str.contains(",").any():
        decimal = decimal or "."  # a program that writes 1.074 for a thousand uses semicolons
    values = as_numbers(text, decimal)
    table = values.mask(values.isin(pd.to_numeric(list(absent), errors="coerce")))
    for name in categories:
        # pandas writes the codes 1 and -999 as 1.0 and -999.0 in a column that has gaps.
        words = cells[name].str.replace(r"^(-?\d+)[.,]0+$", r"\1", regex=True)
        table[name] = words.mask(words.isin(absent) | cells[name].isin(absent), "")
    return table


def tidy(text: Any) -> str:
    """One spelling for what looks the same: single spaces, lower case, one form of each accent."""
    return " ".join(unicodedata.normalize("NFC", str(text).translate(PLAIN)).lower().split())


def read_text(path: str | PathLike[str]) -> str:
    text = from_path(path, cp_isolation=ENCODINGS, threshold=1.0).best()
    if text is None or "\0" in str(text):
        raise ValueError(f'{path} is not a text file. Save it as "CSV UTF-8".')
    if text.encoding in ("cp1252", "gb18030") and text.encoding != likelier_encoding(text.raw):
        raise ValueError(f'{path} could be in Windows-1252 or GBK. Save it as "CSV UTF-8".')
    return str(text).lstrip("\ufeff")


def likelier_encoding(raw: bytes | bytearray) -> str:
    can_be_chinese = "\ufffd" not in raw.decode("gb18030", "replace")
    return "gb18030" if can_be_chinese and re.search(CHINESE, raw) else "cp1252"


def read_cells(path: str | PathLike[str], names: list[str]) -> tuple[pd.DataFrame, str]:
    """The tidied text of these columns, without empty rows, and the file's separator."""
    lines = StringIO(read_text(path), newline=None).readlines() or [""]
    top, separator, header = find_header(lines[:TITLE_LINES], names)
    reader = csv.reader(lines[top + 1 :], delimiter=separator, skipinitialspace=True)
    rows, spans, line = {}, {}, top + 2
    try:
        for row in reader:
            if "".join(row).strip():
                rows[line], spans[line] = row, lines[line - 1 : top + 1 + reader.line_num]
            line = top + 2 + reader.line_num
    except csv.Error as error:
        raise ValueError(f"Line {line} has a huge cell or an open quotation ({error}).") from None
    if not rows:
        raise ValueError(f"{path} has no rows under its header.")
    width = require_width(rows, header, separator)
    places = {name: header.index(tidy(name)) for name in names}
    columns = {j: [tidy(row[j]) for row in rows.values()] for j in places.values()}
    refuse_swallowed_rows(spans, columns, separator, width)
    table = {name: columns[j] for name, j in places.items()}
    return pd.DataFrame(table, pd.Index(list(rows), name="line"), dtype=object), separator


def require_width(rows: dict[int, list[str]], header: list[str], separator: str) -> int:
    """The number of cells in every row. The header, or else all rows, may end in an empty one."""
    width = len(header) + all(row[len(header) :] == [""] for row in rows.values())
    width -= not header[-1] and all(len(row) == len(header) - 1 for row in rows.values())
    for line, row in rows.items():
        if len(row) != width:
            cure = f"Give each row all of its cells, and delete any note or stray {QUOTE}."
            if len(row) > width:
                cure = f"Name every column, and put {QUOTE}s around a value that has {separator!r}."
            raise ValueError(
                f"Line {line} has {len(row)} cells, but the header has {len(header)}: "
                f"{separator.join(row)[:80]!r}. {cure}"
            )
    return width


def refuse_swallowed_rows(
    spans: dict[int, list[str]], columns: dict[int, list[str]], separator: str, width: int
) -> None:
    """A quoted cell may span lines, but not lines that read like the file's other rows."""
    spans = {line: span for line, span in spans.items() if len(span) > 1}
    if not spans:
        return
    looks = {j: {re.sub(NUMBER, "0", cell) for cell in cells} for j, cells in columns.items()}

    def is_row(cells: list[str]) -> bool:
        return len(cells) == width and all(
            '"' in cells[j] or re.sub(NUMBER, "0", tidy(cells[j])) in looks[j] for j in looks
        )

    for line, span in spans.items():
        if sum(is_row(text.split(separator)) for text in span) > 1:
            raise ValueError(
                f"A {QUOTE} on line {line} makes one cell of the rows down to line "
                f"{line + len(span) - 1}. Delete it, or close it on the same line."
            )


def find_header(lines: list[str], names: list[str]) -> tuple[int, str, list[str]]:
    """The line and the separator that give the most of the names, and the names that they give."""
    wanted = set(map(tidy, names))
    readings = [
        (top, mark, [tidy(cell) for cell in row])
        for top, line in enumerate(lines)
        for mark in sorted(SEPARATORS, key=line.count, reverse=True)
        for row in csv.reader(
            [line[: csv.field_size_limit()]], delimiter=mark, skipinitialspace=True
        )
    ]
    top, separator, header = max(readings, key=lambda reading: len(wanted & set(reading[2])))
    for name in names:
        if header.count(tidy(name)) != 1:
            raise ValueError(f"Need one column {name!r}, but line {top + 1} has {header}.")
    return top, separator, header


def as_numbers(text: pd.DataFrame, decimal: str | None) -> pd.DataFrame:
    """Read all the columns with one decimal mark: the one given, or else the one that fits."""
    readings = [read_with(text, mark) for mark in decimal or ".,"]
    readings.sort(key=lambda values: -values.count().sum())
    best, other = readings[0], readings[-1]
    if (unread := text.notna() & best.isna()).any(axis=None):
        cure = "Correct the file or, if this stands for a missing value, add it to `missing`."
        if decimal and read_with(text, ".,".replace(decimal, "")).count().equals(text.count()):
            cure = f"The file's decimal mark is not {decimal!r}. Set `decimal` to None."
        raise ValueError(f"{first_cell(text, unread)}, which is not a number. {cure}")
    if other.count().equals(best.count()) and not other.equals(best):
        raise ValueError(
            f"{first_cell(text, best.notna() & (best != other))}. Does that mark separate "
            "thousands, or decimals? Nothing else in the file tells. Set `decimal` to '.' if the "
            "file writes one and a half as 1.5, or to ',' if it writes 1,5."
        )
    return best


def read_with(text: pd.DataFrame, decimal: str) -> pd.DataFrame:
    """The cells as numbers with this decimal mark, and NaN where they are not."""
    groups = ".,".replace(decimal, "") + " '’"
    whole = rf"(\d+|[1-9]\d{{0,2}}([{groups}]\d{{3}})+)"
    number = re.compile(rf"[+-]?({whole}([{decimal}]\d*)?|[{decimal}]\d+)(e[+-]?\d+)?")
    plain = str.maketrans(decimal, ".", groups)

    def read(cell: str) -> float:
        return float(cell.translate(plain)) if number.fullmatch(cell) else np.nan

    values = text.map(read, na_action="ignore").astype(float)
    return values.where(np.isfinite(values))


def first_cell(text: pd.DataFrame, chosen: pd.DataFrame) -> str:
    row, column = np.argwhere(chosen.to_numpy())[0]
    return (
        f"Column {text.columns[column]!r} has {text.iat[row, column]!r} on line {text.index[row]}"
    )
