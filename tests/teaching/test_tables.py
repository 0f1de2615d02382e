"""A file as people save it gives the clean file's table, or a message that names the cause."""

import unicodedata

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from companion.datasets import read_table

CLEAN = "town,mass,depth\nsão paulo,1074,18.5\norléans,950,\n,12000,-0.25\n"
EXPECTED = {"mass": [1074, 950, 12000], "depth": [18.5, np.nan, -0.25]}
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def read(folder, text, numbers=("mass", "depth"), categories=("town",), **options):
    path = folder / "table.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode("utf-8"))
    return read_table(path, numbers, categories, **options)


SAME = {
    "clean": CLEAN,
    "Windows": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "cp1252": CLEAN.encode("cp1252"),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "accents typed apart": unicodedata.normalize("NFD", CLEAN),
    "capitals and spaces": CLEAN.upper().replace(",", " , "),
    "full width": CLEAN.replace("18.5", "１８．５").replace("paulo", "ＰＡＵＬＯ"),
    "title": "Mass and depth, by town\n\n" + CLEAN + "\n,,\n",
    "thousands": CLEAN.replace("1074", '"1,074"').replace("12000", '"12,000"'),
    "European": "sep=;\n" + EUROPEAN,
    "European thousands": EUROPEAN.replace("1074", "1.074").replace("12000", "12\u00a0000"),
    "a last empty cell": CLEAN.replace("\n", ",\n").replace("depth,", "depth"),
    "a last empty heading": CLEAN.replace("depth", "depth,"),
    "a note on two lines": CLEAN.replace("\n", ",\n")
    .replace("depth,", "depth,note")
    .replace("18.5,", '18.5,"big,\nwet, grey, loud, far"'),
    "codes": CLEAN.replace("950,", "950,-999.0").replace("\n,", "\n-999.0,"),
    "European codes": EUROPEAN.replace("950;", "950;-999,00").replace("\n;", "\n?;"),
    "padded codes": CLEAN.replace("\n,", "\n-999.00,"),
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_the_same_table_saved_another_way(tmp_path, text):
    table = read(tmp_path, text, missing=[-999, "?"])
    assert table.pop("town").tolist() == ["são paulo", "orléans", ""]
    pd.testing.assert_frame_equal(table, pd.DataFrame(EXPECTED, table.index, dtype=float))


def test_chinese_from_an_old_spreadsheet(tmp_path):
    table = read(tmp_path, "城市,体重\n北京,1.5\n上海,2\n".encode("gbk"), ["体重"], ["城市"])
    assert table.to_numpy().tolist() == [[1.5, "北京"], [2, "上海"]]


@pytest.mark.parametrize("rows", [1, 200])
@pytest.mark.parametrize(
    ("encoding", "word"),
    [("gbk", word) for word in ("男", "本科", "北京市", "A型", "3级", "臺北")]
    + [("cp1252", word) for word in ("niño", "µg", "20°C", "ação", "größer", "Türkçe")],
)
def test_an_old_encoding_is_never_taken_for_the_other(tmp_path, encoding, word, rows):
    text = "town,mass,depth,sex\n" + f"{word},1074,18.5,male\nother,950,2.5,female\n" * rows
    try:
        assert read(tmp_path, text.encode(encoding))["town"].iloc[0] == word.lower()
    except ValueError as error:
        assert "Windows-1252 or GBK" in str(error)


def test_portuguese_too_dense_for_the_library_is_not_taken_for_chinese(tmp_path):
    text = "town,mass,depth,sex\n" + "ação,1,2,m\n" * 500
    with pytest.raises(ValueError, match="Windows-1252 or GBK"):
        read(tmp_path, text.encode("cp1252"))


@pytest.mark.parametrize(
    ("text", "if_point", "if_comma"),
    [('id,mass\n1,"1,074"\n2,950\n', 1074, 1.074), ("id;mass\n1;1.074\n2;950\n", 1.074, 1074)],
)
def test_a_mark_that_could_be_either_is_asked_about(tmp_path, text, if_point, if_comma):
    with pytest.raises(ValueError, match=r"'mass' has '1.074' on line 2.*thousands, or decimals"):
        read(tmp_path, text, ["mass"], [])
    for decimal, expected in [(".", if_point), (",", if_comma)]:
        assert read(tmp_path, text, ["mass"], [], decimal=decimal)["mass"].tolist() == [
            expected,
            950,
        ]


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (CLEAN.replace("950", "950 g"), {}, "'mass' has '950 g' on line 3.*Correct the file"),
        (CLEAN.replace("950", '"9,50"'), {}, "'9,50' on line 3.*Correct the file"),
        (CLEAN.replace("950", "1e999"), {}, "'1e999' on line 3"),
        (EUROPEAN, {"decimal": "."}, "'18,5' on line 2.*decimal mark is not"),
        (CLEAN.replace("1074", "1,074"), {}, "Line 2 has 4 cells"),
        (CLEAN.replace("orl", '"orl'), {}, "Line 3 has 1 cells"),
        ('town,mass,depth,note\na,1,2,"big one\na,3,4,ok\n', {}, "on line 2.*down to line 3"),
        ('town;mass;depth;x\na;1;2;y\nb;3;4;"\na;5;6;"\n', {}, "on line 3.*down to line 4"),
        ('"town","mass","depth"\n"1","a",1,2\n', {}, "Name every column"),
        pytest.param(CLEAN.replace("950", "x" * 140_000), {}, "Line 3 has a huge", id="huge"),
        (CLEAN.replace("depth", "dept"), {}, "one column 'depth'.*'dept'"),
        (CLEAN, {"categories": ["Mass"]}, "named twice"),
        (CLEAN, {"numbers": "mass"}, "as lists"),
        ("town,mass,depth\n", {}, "no rows"),
        ("", {}, "one column 'mass'"),
        (b"PK\x03\x04\x14\x00\x00\x00\x08\x00\x81", {}, "not a text file"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name(tmp_path, text, options, cause):
    with pytest.raises(ValueError, match=cause):
        read(tmp_path, text, **options)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=5),
    st.sampled_from([",.", ".,", " ,", "'."]),
    st.sampled_from(",;\t"),
)
def test_any_amounts_come_back(tmp_path_factory, cents, marks, separator):
    cells = [f"{amount / 100:,.2f}".translate(str.maketrans(",.", marks)) for amount in cents]
    text = pd.DataFrame({"mass": cells}).to_csv(sep=separator)
    table = read(tmp_path_factory.mktemp("table"), text, ["mass"], [])
    assert table["mass"].tolist() == [amount / 100 for amount in cents]
