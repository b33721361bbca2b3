import datetime
import io
import zipfile

import openpyxl
import pytest

import engine

ROWS = [["x", "y"], [1.234, 5], [2.5, 7.25], [4, 1], [8, 0.5]]


def xlsx(**sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


def two_cells(far):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active[far] = 1
    book.save(out)
    return out.getvalue()


def ods(rows, repeats=1):
    def cell(value):
        kind = "string" if isinstance(value, str) else "float"
        return (
            f'<table:table-cell table:number-columns-repeated="{repeats}" office:value-type='
            f'"{kind}" office:{"string-" * (kind == "string")}value="{value}"/>'
        )

    row = f'<table:table-row table:number-rows-repeated="{repeats**2}">{{}}</table:table-row>'
    table = "".join(row.format("".join(map(cell, cells))) for cells in rows)
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="Data">{table}</table:table>')
    return out.getvalue()


@pytest.mark.parametrize("content", [xlsx(Data=ROWS), ods(ROWS)], ids=["xlsx", "ods"])
def test_a_workbook_gives_its_numbers(load, content):
    data = load(content, "book")
    assert (data.columns, data.values.tolist()) == (("x", "y"), ROWS[1:])


def test_a_code_book_in_front_of_the_data_is_passed_over(load):
    data = load(xlsx(Codebook=[["x", "across"], ["y", "down"]], Sheet2=ROWS))
    assert data.values.tolist() == ROWS[1:]


def test_a_sheet_is_read_like_any_other_table(load):
    day = datetime.date(2026, 3, 2)
    rows = [[None, day, f"{a}".replace(".", ","), b, "two\nlines"] for a, b in ROWS[1:]]
    rows = [["Title"], [], [None, "day", "a", "b", "note"], *rows, [None, "Sum", 15.734, 13.75]]
    assert load(xlsx(Data=rows)).values.tolist() == ROWS[1:]


def test_the_first_sheet_with_a_table_is_read_unless_another_is_chosen(load):
    content = xlsx(Cover=[["Hello"]], May=ROWS, June=[["z"], *([n * n] for n in range(20))])
    assert "Read the sheet May. For Cover or June, give --sheet." in load(content).notes
    assert load(content, sheet=" june").columns == load(content, sheet="3").columns == ("z",)
    with pytest.raises(engine.SettingError, match=r"no sheet July\. Try Cover, May or June"):
        load(content, sheet="July")


def test_a_workbook_that_unpacks_to_far_more_than_its_size_is_refused(load):
    packed = io.BytesIO(xlsx(Data=ROWS))
    with zipfile.ZipFile(packed, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(70_000_000))
    with pytest.raises(engine.DataError, match="too large"):
        load(ods([[1]], repeats=1000))
    for content in (packed.getvalue(), two_cells("XFD1048576"), two_cells("ALL90000")):
        with pytest.raises(engine.DataError, match="far more than its size"):
            load(content)


def test_a_damaged_workbook_is_refused(load):
    with pytest.raises(engine.DataError, match="as a workbook"):
        load(xlsx(Data=ROWS)[:900])
