"""Every everyday form of a table gives the clean table; what is ambiguous is refused."""

import numpy as np
import pytest

import engine
from engine.reading import tables
from engine.reading.files import read_table
from engine.reading.options import FileOptions
from engine.reading.text import body

VALUES = np.round(np.random.default_rng(0).uniform(1, 9, (12, 3)), 2)
NAMES = ("height", "width", "depth")


def rows(mark=",", decimal=".", start="", end=""):
    lines = (mark.join(map(str, row)).replace(".", decimal) for row in VALUES.tolist())
    return "".join(f"{start.format(n)}{line}{end}\n" for n, line in enumerate(lines, 1))


def summary(statistic):
    return ",".join(f"{value:.2f}" for value in statistic(VALUES, axis=0))


HEAD = "height,width,depth\n"
CLEAN = HEAD + rows()
FIRST, REST = rows().split("\n", 1)
FORMS = {
    "tabs": "height\twidth\tdepth\n" + rows("\t"),
    "decimal commas": "height;width;depth\n" + rows(";", ","),
    "decimal commas and spaces": "height width depth\n" + rows(" ", ","),
    "quoted decimal commas": HEAD + rows('","', ",", '"', '"').replace('"."', '","'),
    "aligned": "  height   width   depth\n" + rows("    ", start="  "),
    "padded quotes": '"height", "width", "depth"\n' + rows(", "),
    "markdown": "```\n| height | width | depth |\n|---|---|---|\n"
    + rows(" | ", ".", "| ", " |")
    + "```",
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "empty line after each": CLEAN.replace("\n", "\n\n"),
    "UTF-16": CLEAN.encode("utf-16"),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "separator line": "sep=;\nheight;width;depth\n" + rows(";"),
    "title": "Boxes, measured in May\n\n" + CLEAN,
    "title with no gap": "Boxes\n" + CLEAN,
    "padded title": "Boxes,,\n,,\n" + CLEAN,
    "details": "Exported,2026\nRows,12\n" + CLEAN,
    "comments": f"# by hand, in May\n{HEAD}# first day\n{FIRST}\n# second day\n{REST}",
    "header in a comment": "# height width depth\n" + rows(" "),
    "units": HEAD + "cm,mm,m\n" + rows(),
    "group names": "size,size,other\n" + CLEAN,
    "repeated header": f"{HEAD}{FIRST}\n{HEAD}{REST}",
    "empty columns": ",height,width,depth,\n" + rows(start=",", end=","),
    "separator after the rows only": HEAD + rows(end=","),
    "separator after the header only": HEAD.replace("\n", ",\n") + rows(),
    "R's write.csv": '"","height","width","depth"\n' + rows(start='"{}",'),
    "R's write.table": '"height" "width" "depth"\n' + rows(" ", start='"box {}" '),
    "labelled totals": "box," + HEAD + rows(start="b{},") + f"Total,{summary(np.sum)}\n",
    "bare totals": CLEAN + summary(np.sum),
    "bare averages": CLEAN + "\n" + summary(np.mean),
    "several statistics": f"no,{HEAD}{rows(start='{},')}"
    + f"Mean,{summary(np.mean)}\nSD,{summary(np.std)}",
    "source line": CLEAN + "\nSource: our own, simulated\n",
    "padded source line": CLEAN + "Source: simulated,,\n",
    "names like #1": "box," + HEAD + rows(start="#{},"),
    "line breaks in quotes": "height,width,depth,note\n" + rows(end=',"a,\n""b"""'),
    "inch marks": "height,width,depth,note\n" + rows(end=',5" nail'),
    "last text left off": f"height,width,depth,note\n{FIRST}\n" + REST.replace("\n", ",ok\n"),
    "units in the cells": HEAD + rows(" cm,", end=" m"),
    "signature": CLEAN + "\nMeasured by,Ann,in May\n",
    "currency": HEAD + rows(",€", start="$", end=" %"),
    "reais": "height;width;depth\n" + rows(";R$ ", ",", "R$ "),
    "lines in quotes": '"height,width,depth"\n' + rows(start='"', end='"'),
    "quoted names in quotes": '"""height"";width;depth"\n' + rows(";", ",", '"', '"'),
}


@pytest.mark.parametrize("large", [1 << 20, 0], ids=["row by row", "by Arrow"])
@pytest.mark.parametrize("form", FORMS)
def test_a_form_gives_the_clean_table(load, monkeypatch, form, large):
    monkeypatch.setattr(body, "_LARGE_TEXT", large)
    if not large:  # Only the first row is read without it.
        monkeypatch.setattr(body, "_BLOCK_CHARACTERS", 1)
        monkeypatch.setattr(body, "_BLOCK_CHARACTERS_PER_COLUMN", 0)
        monkeypatch.setattr(body, "_ARROW_BLOCKS", 1000)
    data = load(FORMS[form], scale="none")
    assert data.columns == NAMES
    assert len(data.source.table) == len(VALUES)
    assert data.values.tolist() == VALUES.tolist()


@pytest.mark.parametrize(
    ("form", "said"),
    [
        ("title", 'Skipped 1 line above the table, from "Boxes measured in May"'),
        ("units", "The header has 2 rows"),
        ("repeated header", "1 repeated header"),
        ("empty columns", "2 columns with no name"),
        ("bare totals", "1 closing row of totals or averages, from line 14"),
        ("source line", "Source: our own"),
    ],
)
def test_whatever_is_skipped_is_reported(load, form, said):
    assert said in " ".join(load(FORMS[form]).notes)


@pytest.mark.parametrize(
    "text",
    [
        rows(),
        rows(" "),
        rows(";", ","),
        "My boxes\n" + rows(),
        "Three odd boxes, all\n\n" + rows(" "),
    ],
)
def test_no_row_of_numbers_is_taken_for_a_header(load, text):
    assert load(text).values.tolist() == VALUES.tolist()


@pytest.mark.parametrize("header", ["0,1,2", "2019,2020,2021", "400,450,500"])
def test_a_header_of_numbers_is_a_header(load, header):
    data = load(f"{header}\n{rows()}")
    assert (data.columns, len(data)) == (tuple(header.split(",")), 12)


def test_answers_that_happen_to_rise_are_data(load):
    answers = np.random.default_rng(1).integers(1, 6, (40, 5))
    answers[0], answers[-1] = [1, 2, 3, 4, 5], 3
    text = "\n".join(",".join(map(str, row)) for row in answers)
    assert load(text).values.tolist() == answers.tolist()


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1\n1\n1\n5\n5\n", [1, 1, 1, 5, 5]),
        ("0\n1\n2\n3", [0, 1, 2, 3]),
        ("body mass\n1,5\n2\n3,25\n", [1.5, 2, 3.25]),
        ("x\n-1.5\n", [-1.5]),
    ],
)
def test_one_column_is_a_table(load, text, values):
    assert load(text).values.ravel().tolist() == values


def test_first_rows_with_gaps_are_data(load):
    data = load(f"name,{HEAD}first,,,\nsecond,NA,2.5,?\n{rows(start='b{},')}")
    assert len(data.source.table) == 14


def test_a_row_named_like_a_statistic_is_data_if_its_numbers_say_so(load):
    assert len(load("name," + HEAD + rows(start="b{},") + "Max,2,3,4\n")) == 13


def test_thousands_are_told_from_decimals_by_the_other_cells(load):
    for text in (
        "a;b\n1.200;0,5\n950;1,5\n",
        'a,b\n"1,200",0.5\n950,1.5\n',
        "a;b\n1 200;0,5\n950;1,5",
    ):
        assert load(text, scale="none").values.tolist() == [[1200, 0.5], [950, 1.5]]


@pytest.mark.parametrize(
    ("text", "said", "options", "last"),
    [
        ("a\tb\n1,200\t5\n2,300\t7\n", "Line 2 has 1,200.*--decimal", {"decimal": ","}, [2.3, 7]),
        ("a;b\n1.200;5\n950;7\n3.400;9", "Line 2.*--decimal", {"decimal": "comma"}, [3400, 9]),
        ("mass\n1,5\n2,25\n", "--decimal comma", {"decimal": "comma"}, [2.25]),
        ("a,b,c\n1,2,3\n3,4,5\n5,9\n", "Line 4 has 2 values.*--pad", {"pad": True}, [5, 9, 5]),
        ("May,June\n1,5,2\n2,7,2\n2,8,3", "Line 1 has 2 names.*--skip 1", {"skip": 1}, [2, 8, 3]),
        ("k,a,b\np,1,2\nq,2,5\nr,4,3\nTotal,9,9", "Line 5.*--totals", {"totals": True}, [4, 3]),
        ("k,a,b\np,1,2\nq,2,5\nr,4,3\nTotal,9,9", "--no-totals", {"totals": False}, [9, 9]),
    ],
)
def test_an_ambiguity_is_refused_with_the_option_that_settles_it(load, text, said, options, last):
    with pytest.raises(engine.GroupupError, match=said):
        load(text)
    assert load(text, scale="none", **options).values[-1].tolist() == last


def test_a_decimal_comma_far_down_the_file_is_found(load):
    data = load("a;b\n" + "1;2\n3;5\n" * 400 + "1,5;2,250\n", scale="none")
    assert data.values[-1].tolist() == [1.5, 2.25]


def test_the_header_can_be_declared(load):
    assert load("5,7\n1,2\n3,9\n", header=True).columns == ("5", "7")
    assert len(load("0,1,2\n" + rows(), header=False)) == 13
    assert load(CLEAN, header=True).values.tolist() == VALUES.tolist()


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("", "no rows"),
        (HEAD, "no rows"),
        (CLEAN + "1,2,3,4\n", "Line 14 has 4 values"),
        (f'{HEAD}{FIRST}\n1,2,"3\n{REST}', "Line 3 opens a quote"),
        (CLEAN + "\np,q,r\n" + rows(), "Line 15 starts a second table.*--skip 14"),
        ('{"a": [1, 2], "b": [3, 4]}', "JSON"),
        (bytes(range(256)) * 20, "is a binary file"),
    ],
)
def test_a_broken_file_is_refused_with_the_cause(load, content, said):
    with pytest.raises(engine.DataError, match=said):
        load(content)


@pytest.mark.parametrize("last", ["1e3", "-1e+3", "1E3", " 2", "face"])
def test_cells_come_back_as_typed(tmp_path, last):
    typed = [["007", "12345678901234567890", "1.50"], ["008", "12345678901234567891", last]]
    (path := tmp_path / "typed.csv").write_text("a,a,\n" + "\n".join(map(",".join, typed)))
    table = read_table(str(path), FileOptions())
    assert [column.cells(np.arange(2)) for column in table.columns] == np.transpose(typed).tolist()
    assert [column.name for column in table.columns] == ["a", "a (2)", "column 3"]
    assert [column.heading for column in table.columns] == ["a", "a", ""]


@pytest.mark.parametrize(
    ("limit", "most", "unit"),
    [
        ("LINES", 10, "lines"),
        ("COLUMNS", 2, "columns"),
        ("CELLS", 30, "cells"),
        ("BYTES", 99, "bytes"),
    ],
)
def test_a_file_past_a_limit_is_refused(load, monkeypatch, limit, most, unit):
    monkeypatch.setattr(tables, f"MOST_{limit}", most)
    with pytest.raises(engine.DataError, match=f"more than {most} {unit}"):
        load(CLEAN)


def test_a_long_file_reports_progress_and_keeps_late_surprises(tmp_path, monkeypatch):
    monkeypatch.setattr(body, "_ARROW_BLOCKS", 1)
    path, told = tmp_path / "long.csv", []
    path.write_text(HEAD + rows() * 3000 + "NA,007,x\n" + rows() * 3000)
    table = read_table(str(path), FileOptions(), lambda task, fraction: told.append(fraction))
    assert len(set(told)) > 5 and told == sorted(told)
    assert [c.cells(np.array([36_000]))[0] for c in table.columns] == ["NA", "007", "x"]
    assert table.columns[2].numbers[36_001:].tolist() == VALUES[:, 2].tolist() * 3000


@pytest.mark.parametrize(
    ("text", "columns", "values"),
    [
        ('"x"\n"1" 1.5\n"2" 3.5\n"3" 9\n', ("x",), [[1.5], [3.5], [9]]),
        ("net;mass\n1.200,50-;12\n3,00;9", ("net", "mass"), [[-1200.5, 12], [3, 9]]),
        ("name,a,b\nAl,1,2\nBo,5,6\nMax,5,6", ("a", "b"), [[1, 2], [5, 6], [5, 6]]),
        ('net,mass\n"($1,200.50)",12kg\n$3.00,9 kg', ("net", "mass"), [[-1200.5, 12], [3, 9]]),
        (
            "Land         Mean age  GDP\nChad         17        7\nNew Zealand  38        48\n"
            "Peru         31        9",
            ("Mean age", "GDP"),
            [[17, 7], [38, 48], [31, 9]],
        ),
    ],
    ids=[
        "R's one column",
        "a minus last",
        "a row named Max",
        "debts and units",
        "aligned names with spaces",
    ],
)
def test_small_tables_are_read_as_their_authors_meant(load, text, columns, values):
    data = load(text, scale="none")
    assert (data.columns, data.values.tolist()) == (columns, values)


def test_a_whole_number_in_brackets_is_a_debt_only_among_numbers(table):
    net, _, note = table("net,x,note\n(1),(2),(3)\n12,1,(1)\n(3),2,(2)\n7,5,(1)\n").columns
    assert net.numbers.tolist() == [12, -3, 7] and np.isnan(note.numbers).all()


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        *((form.format("1.234,56"), 1234.56) for form in ("R$ {}", "{} zł", "kr. {}", "{} EUR")),
        *((form.format("1,234.56"), 1234.56) for form in ("US${}", "₹{}", "RM{}", "{}円")),
        ("CHF 1'234.50", 1234.5),
        ("Rp 950.000", 950_000),
        ("Rp1.500.000", 1_500_000),
        ("kr 1 200,-", 1200),
        ("-R$ 5,25", -5.25),
        ("(US$ 5.25)", -5.25),
    ],
)
def test_an_amount_of_money_is_its_number(table, typed, value):
    assert table(f"a\tb\n{typed}\t1\n{typed}\t2\n").columns[0].numbers.tolist() == [value] * 2


@pytest.mark.parametrize("typed", ["RM101", "ABC 123", "rs1234", "EUR1"])
def test_a_code_is_no_amount_of_money(table, typed):
    assert np.isnan(table(f"a,b\n{typed},1\n{typed},2\n").columns[0].numbers).all()


@pytest.mark.parametrize(
    "text",
    [
        ",a,b,c,d\na,0,,,\nb,1,0,,\nc,5,4,0,\nd,7,6,2,0\n",
        ";a;b;c;d\na;,000\nb;1,000;,000\nc;5,000;4,000;,000\nd;7,000;6,000;2,000;,000\n",
        "  a b c\nb 1\nc 5 4\nd 7 6 2\n",
        "  1 2 3\n2 1\n3 5 4\n4 7 6 2\n",
        "name,a,b,c,d\na,NA,NA,NA,NA\nb,1,NA,NA,NA\nc,5,4,NA,NA\nd,7,6,2,NA\n",
        "0\n1 0\n5 4 0\n7 6 2 0\n",
    ],
    ids=["padded", "SPSS", "R", "R without names", "no diagonal", "bare"],
)
def test_a_lower_triangle_is_a_matrix_of_distances(load, text):
    data, points = load(text), np.array([0, 1, 5, 7])
    assert data.metric == "precomputed"
    assert data.values.tolist() == abs(points - points[:, None]).tolist()


def test_a_triangle_of_correlations_is_left_as_it_is(table):
    read = table(",a,b,c,d\na,1,,,\nb,.1,1,,\nc,.5,.4,1,\nd,.7,.6,.2,1\n")
    assert np.isnan(read.columns[-1].numbers).sum() == 3


def test_arrow_reads_odd_cells_as_the_row_by_row_reader_does(table, monkeypatch):
    odd = ["NA", "", " 2 ", "(3)", "1e999", "inf", "$4", "1_0", "+5", "0x1", "7.", "é1", "'8", "٣"]
    text = HEAD + rows() * 3 + "".join(f"{cell},1,{cell}\n" * 2 + rows() for cell in odd[:9])
    text += "".join(f"1,{cell},2\n" for cell in odd)
    expected = table(text)
    monkeypatch.setattr(body, "_LARGE_TEXT", 0)
    monkeypatch.setattr(body, "_BLOCK_CHARACTERS", 9)
    monkeypatch.setattr(body, "_BLOCK_CHARACTERS_PER_COLUMN", 1)
    for ours, theirs in zip(table(text).columns, expected.columns, strict=True):
        np.testing.assert_array_equal(ours.numbers, theirs.numbers)
        assert ours.words.texts == theirs.words.texts
        assert ours.words.codes.tolist() == theirs.words.codes.tolist()


@pytest.mark.parametrize("mark", ".,")
def test_arrow_takes_clean_blocks_and_gives_the_same_table(table, monkeypatch, mark):
    lines = [[f"{n / 7:.3f}".replace(".", mark), str(n - 50), "NA", f"n{n}"] for n in range(600)]
    for line in lines[::9]:
        line[0] = "NA"
    for line in lines[:40] + lines[-40:]:
        line[2] = "4"
    lines[200][1], lines[300][1], lines[400][0], lines[500][2] = "", "inf", "nan", "2024-01-02"
    text = "a;b;c;d\n" + "".join(";".join(line) + "\n" for line in lines)
    expected, slow, read = table(text), [], body.Body._full_row
    monkeypatch.setattr(body, "_LARGE_TEXT", 0)
    monkeypatch.setattr(body, "_BLOCK_CHARACTERS", 40)
    monkeypatch.setattr(body, "_BLOCK_CHARACTERS_PER_COLUMN", 1)
    monkeypatch.setattr(body.Body, "_full_row", lambda *given: slow.append(given) or read(*given))
    for ours, theirs in zip(table(text).columns, expected.columns, strict=True):
        np.testing.assert_array_equal(ours.numbers, theirs.numbers)
        assert ours.cells(np.arange(600)) == theirs.cells(np.arange(600))
        assert ours.words.codes.tolist() == theirs.words.codes.tolist()
    assert 3 <= len(slow) <= 12  # The three odd rows, and their nearest neighbours.


def test_arrow_tells_several_words_for_a_missing_value_apart(table, monkeypatch):
    rng = np.random.default_rng(0)
    cells = rng.normal(size=(900, 4)).round(2).astype(object)
    for place, words in enumerate([["NA", ""], ["?"], ["", "NA", "-"]]):
        gaps = rng.choice(range(60, 900), 90)
        cells[gaps, place] = rng.choice(words, len(gaps))
    cells[:, 3], cells[::2, 3] = "red", "NA"
    text = "a,b,c,d,e\n" + "".join(",".join(map(str, [*row, 1.5])) + "\n" for row in cells)
    expected = table(text)
    monkeypatch.setattr(body, "_LARGE_TEXT", 0)
    monkeypatch.setattr(body, "_BLOCK_CHARACTERS", 160)
    monkeypatch.setattr(body, "_BLOCK_CHARACTERS_PER_COLUMN", 1)
    for ours, theirs in zip(table(text).columns[:4], expected.columns[:4], strict=True):
        np.testing.assert_array_equal(ours.numbers, theirs.numbers)
        assert ours.words.texts == theirs.words.texts
        assert ours.words.codes.tolist() == theirs.words.codes.tolist()


@pytest.mark.parametrize("different", [127, 128, 129, 40_000])
def test_a_column_keeps_any_number_of_different_texts(table, different):
    names = [f"name{n % different}" for n in range(different + 300)]
    words = table("who,x\n" + "".join(f"{name},1.5\n" for name in names)).columns[0].words
    assert [words.texts[code] for code in words.codes] == names


def test_arrow_takes_no_hexadecimal_for_a_number(table, monkeypatch):
    monkeypatch.setattr(body, "_LARGE_TEXT", 0)
    monkeypatch.setattr(body, "_BLOCK_CHARACTERS", 40)
    monkeypatch.setattr(body, "_BLOCK_CHARACTERS_PER_COLUMN", 1)
    text = "a,b\n" + "".join(f"{'0x1F' if n == 90 else n % 7},{n % 5}\n" for n in range(100))
    assert table(text).columns[0].words.texts == ["0x1F"]
