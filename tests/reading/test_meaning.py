"""A cell means what its file says."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import classbook
from classbook import InputError
from classbook.reading.examples import read_all, read_new, read_training
from classbook.reading.options import Reading
from classbook.reading.records import read_records
from classbook.reading.spellings import plain
from classbook.reading.times import read_duration


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(data, label=None, **options):
    schema, batches = read_training(data, label, Reading(**options))
    return schema, read_all(batches)


def saved(name, text):
    Path(name).write_text(text, "utf-8")
    return name


def labelled(labels):
    return saved(
        "t.csv", pd.DataFrame({"x": np.arange(len(labels)) % 2, "y": labels}).to_csv(index=False)
    )


@pytest.mark.parametrize("ending", ["xlsx", "json", "parquet"])
@pytest.mark.parametrize("decimal", [None, ","])
def test_a_typed_number_keeps_its_value(ending, decimal):
    table = pd.DataFrame({"x": [1.451, 2.5, None, 3.0], "z": ["1,5", "2,25", "3,5", "4"]})
    table["y"] = list("abab")
    {
        "xlsx": lambda path: table.to_excel(path, index=False),
        "json": lambda path: table.to_json(path, orient="records"),
        "parquet": table.to_parquet,
    }[ending](f"t.{ending}")
    is_known = decimal or ending == "xlsx"
    columns = {} if is_known else {"z": "category"}
    rows = read(f"t.{ending}", "y", decimal=decimal, columns=columns)[1].rows
    np.testing.assert_array_equal(rows.x, [1.451, 2.5, np.nan, 3])
    assert rows.z.tolist() == ([1.5, 2.25, 3.5, 4] if is_known else table.z.tolist())


def test_a_column_may_mix_typed_numbers_with_decimal_commas():
    table = pd.DataFrame({"x": [1.451, "2,5", 7, "1.000,5"], "y": list("abab")})
    assert read(table, decimal=",")[1].rows.x.tolist() == [1.451, 2.5, 7, 1000.5]


def test_ordered_categories_keep_their_order():
    levels = ["none", "low", "medium", "high"]
    size = pd.Categorical(["high", "none", None, "low"], levels, ordered=True)
    table = pd.DataFrame({"size": size, "age": pd.cut([5, 50, 15, 9], [0, 10, 20, 99])})
    schema, examples = read(table.assign(y=list("abab")))
    np.testing.assert_array_equal(examples.rows, [[3, 0], [0, 2], [np.nan, 1], [1, 0]])
    [batch] = read_new(saved("n.csv", 'size,age\nMedium,"(10, 20]"\n'), schema, Reading())
    assert batch.rows.to_numpy().tolist() == [[2, 1]]
    model = classbook.fit(table.assign(y=list("abab")), model="tree", output="m")
    assert classbook.load("m").predict_proba(table).equals(model.predict_proba(table))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_encoding_is_not_remembered(encoding):
    text = "town,y\nOrléans,a\nLyon,b\nOrléans,a\n"
    Path("t.csv").write_text(text, "cp1252")
    schema, _ = read("t.csv", encoding="cp1252")
    Path("n.csv").write_text(text, encoding)
    [batch] = read_new("n.csv", schema, Reading())
    assert batch.rows.town.iloc[0] == "Orléans"


@pytest.mark.parametrize(
    "spellings, classes",
    [
        (["<=50K", "<=50K", "<=50K.", ">50K", ">50K"], ["<=50K", ">50K"]),
        (["yes", "Yes", "Yes", "YES ", "No", "no", "No"], ["No", "Yes"]),
        (["not  sure", "not sure", "not sure", "sure"], ["not sure", "sure"]),
        (["bug, ui", "bug, ui", "ui,bug", "ui"], ["bug, ui", "ui"]),
        (["01", "1", "01", "1"], ["01", "1"]),
        (["A+", "A-", "A", "A."], ["A", "A+", "A-"]),
        (["0", "1", "NA", "1"], ["0", "1"]),
        (["YES", "NO", "NA", "NO"], ["NO", "YES"]),
        (["EMEA", "APAC", "NA", "NA"], ["APAC", "EMEA", "NA"]),
        ([",", ";", "|", "."], [",", ".", ";", "|"]),
        (["EU", "AS", "NA", "EU"], ["AS", "EU", "NA"]),
    ],
)
def test_the_spellings_of_a_label_are_one_class(spellings, classes):
    assert sorted(set(read(labelled(spellings))[1].labels)) == classes
    exact = read(labelled(spellings), columns={"y": "category"})[1].labels
    assert exact.tolist() == [each.strip() for each in spellings]


def test_short_codes_that_differ_in_case_are_asked_about():
    with pytest.raises(InputError, match=r"'AA', 'Aa' may be one class or two.*y=category"):
        read(labelled(["AA", "Aa", "aa", "AA"]))


def test_an_update_joins_and_asks_as_a_fit_does():
    model = classbook.fit(labelled(["AA", "aB"]), model="bayes")
    with pytest.raises(InputError, match="may be one class or two"):
        model.update(labelled(["AA", "Aa"]))
    assert model.update(labelled(["Maybe", "maybe"])).classes == ["AA", "Maybe", "aB"]


def test_another_column_does_not_settle_a_workbooks_thousands():
    table = pd.DataFrame({"x": [1.5, "12,5"], "price": ["5,130", "1,889"], "y": ["a", "b"]})
    table.to_excel("t.xlsx", index=False)
    with pytest.raises(InputError, match="'5,130' may set off decimals or thousands"):
        read("t.xlsx")


def test_a_stray_last_cell_is_no_sign_of_row_names():
    rows = [f"{j},{j}.5,yes,{'checked' * (j == 3)}" for j in range(10)]
    with pytest.raises(InputError, match="row 5: it has more cells"):
        read(saved("t.csv", "\n".join(["id,x,y", *rows])))


def test_a_test_files_tags_may_come_in_another_order():
    schema, _ = read(labelled(["bug, ui", "ui"]))
    [batch] = read_new(labelled(["ui;bug", "ui."]), schema, Reading(), True, (), ["bug, ui", "ui"])
    assert batch.labels.tolist() == ["bug, ui", "ui"]


def test_iso_durations_follow_the_standard():
    cells = ["PT0.5H", "PT1.5M", "PT120M", "P1W", "P1DT1H", "PT1,5S", "P1M", "-PT1M"]
    seconds = [1800, 90, 7200, 7 * 86400, 90000, 1.5, 365.25 * 86400 / 12, -60]
    assert list(map(read_duration, cells)) == pytest.approx(seconds)
    assert np.isnan([read_duration(cell) for cell in ("P", "PT", "P1", "P1H", "PMS")]).all()


@pytest.mark.parametrize(
    "cells, values",
    [
        (["<1", "1", "2", "20", ">20"], [0.5, 1, 2, 20, 20.5]),
        ([">0%", "1%", "2%", "20%", ">20%"], [0.005, 0.01, 0.02, 0.2, 0.205]),
        (["<0.10", "0.10", "0.5", "3", ">300%"], [0.095, 0.1, 0.5, 3, 3.005]),
        (["< 0.01", "0.01", "0.5", "3", "≥5"], [0.005, 0.01, 0.5, 3, 5]),
    ],
)
def test_a_bound_lies_beyond_its_neighbour(cells, values):
    table = pd.DataFrame({"x": cells * 2, "y": ["a", "b"] * 5})
    assert read(table)[1].rows.x.tolist()[:5] == pytest.approx(values)
    assert read(table.assign(x=["<=50K", ">50K"] * 5))[0].kinds == {"x": "category"}


@pytest.mark.parametrize("delimiter", [",", ";"])
def test_several_answers_give_a_column_each(delimiter):
    table = pd.DataFrame({"q": ["1,2", "5,2,1", "3", "", "2,3"], "x": 1.5, "y": list("ababa")})
    table.to_csv("t.csv", sep=delimiter, index=False)
    schema, examples = read("t.csv")
    assert list(schema.kinds) == ["q (1)", "q (2)", "q (3)", "q (5)", "x"]
    assert examples.rows[:3].to_numpy().tolist() == [
        [1, 1, 0, 0, 1.5],
        [1, 1, 0, 1, 1.5],
        [0, 0, 1, 0, 1.5],
    ]
    assert examples.rows.iloc[3].isna().sum() == 4
    model = classbook.fit("t.csv", model="tree")
    for cell in ("2,1", 3, None, "1,9"):
        row = {"q": cell, "x": 1.5}
        assert model.predict_proba([row]).equals(model.predict_proba(pd.DataFrame([row])))


def test_marks_with_decimal_commas_are_no_answers():
    marks = ["1", "1,3", "1,7", "2", "2,3", "2,7", "3", "3,7", "4", "1,5", "2,5"]
    text = "mark;y\n" + "".join(f"{mark};{'ab'[j % 2]}\n" for j, mark in enumerate(marks))
    assert read(saved("t.csv", text))[1].rows.mark.iloc[1] == 1.3
    ranked = pd.DataFrame({"order": ["1,2,3", "3,2,1", "2,1,3"] * 2, "y": list("aabbab")})
    assert read(ranked)[0].kinds == {"order": "category"}


@pytest.mark.parametrize("name, gap", [("t.txt", " "), ("t.tsv", "\t"), ("t.csv", ",")])
def test_a_table_from_r_has_no_heading_for_its_row_names(name, gap):
    rows = [f'"{j + 1}" {j % 5}.5 {j % 3} "{"ab"[j % 2]}"' for j in range(30)]
    schema, examples = read(saved(name, "\n".join(['"x" "z" "y"', *rows]).replace(" ", gap)))
    assert list(schema.kinds) == ["x", "z"] and schema.label == "y"
    assert examples.rows.x.tolist()[:2] == [0.5, 1.5]


def test_arff_has_weights_and_comments():
    text = """@relation r % a comment
@attribute x numeric % another
@attribute note {'5% off',none}
@attribute y {a,b}
@data
1,'5% off',a,{3} % why
2,none,b
{0 3, 1 none, 2 b}, {0.5}
"""
    schema, examples = read(saved("t.arff", text))
    assert list(schema.kinds) == ["x", "note"] and examples.weights.tolist() == [3, 1, 0.5]
    assert examples.rows.note.tolist() == ["5% off", "none", "none"]
    model = classbook.fit("t.arff", model="bayes")
    assert len(model.predict(Path("t.arff"))) == 3
    assert model.update(saved("u.arff", text[: text.index("1,'5%")] + "2,none,b")).typical.rows == 4


def test_hive_partitions_keep_their_spelling():
    for value in ("01", "1"):
        Path(f"t/y={value}").mkdir(parents=True)
        pd.DataFrame({"x": [1.5, 2.5]}).to_parquet(f"t/y={value}/part.parquet")
    assert read("t", "y")[1].labels.tolist() == ["01", "01", "1", "1"]


def test_a_zip_from_macos_keeps_its_accents():
    with zipfile.ZipFile("t.zip", "w") as archive:
        for folder in ("cafXXXX", "tea"):
            archive.writestr(f"{folder}/1.txt", "hot drink")
    Path("t.zip").write_bytes(Path("t.zip").read_bytes().replace(b"XXXX", "e\u0301s".encode()))
    assert read("t.zip")[1].labels.tolist() == ["cafés", "tea"]


@pytest.mark.parametrize("n_keys, reason", [(30_000, "the limit is 20,000"), (8000, "only a few")])
def test_json_with_ever_new_keys_is_refused_before_it_is_laid_out(n_keys, reason):
    records = ({f"k{j}": 1, f"k{j + 1}": 1, "label": "a"} for j in range(0, n_keys, 2))
    with pytest.raises(InputError, match=reason):
        read(saved("t.jsonl", "\n".join(map(json.dumps, records))))


@pytest.mark.parametrize(
    ("delimiter", "price", "stray"), [(",", '"1,200"', '"3,4"'), (";", "1.200", "2.14")]
)
def test_one_stray_cell_does_not_decide_what_another_column_means(delimiter, price, stray):
    rows = [["price", "note", "label"], [price, stray, "a"], *[[price, "fine", "b"]] * 9]
    name = saved("a.csv", "\n".join(map(delimiter.join, rows)))
    with pytest.raises(InputError, match="--decimal"):
        read(name)


@pytest.mark.parametrize(
    ("cell", "value"), [("1.200", 1200), ("2,5", 2.5), ("2.5", 2.5), (1.2, 1.2)]
)
def test_a_text_in_typed_data_keeps_trainings_decimal_comma(cell, value):
    schema, _ = read(saved("a.csv", "price;label\n1.300,5;a\n2,5;b\n900;a"))
    record = {"price": cell}
    for data in (pd.DataFrame([record]), saved("b.json", json.dumps([record]))):
        assert read_all(read_new(data, schema, Reading())).rows.price.tolist() == [value]
    assert read_records([record], schema, Reading())[0]["price"].tolist() == [value]


def test_a_thin_first_row_is_data_under_no_header():
    schema, _ = read(saved("a.csv", "town,plan,size,label\nLyon,a,s,x\nBonn,b,m,y"))
    name = saved("b.csv", "Lyon,,\nBonn,b,m\nBonn,a,s")
    assert len(read_all(read_new(name, schema, Reading(header=False))).rows) == 3


def test_a_header_of_two_columns_may_lack_its_first_name():
    schema, examples = read(saved("a.csv", ",label\n0.5,a\n0.7,b\n0.2,a"))
    assert schema.label == "label" and len(examples.rows) == 3


def test_an_hour_on_a_stopwatch_is_longer_than_trainings_minutes():
    times = ["45:10", "59:30", "38:05"]
    schema, old = read(pd.DataFrame({"time": times, "label": list("aba")}))
    new = read_all(
        read_new(pd.DataFrame({"time": ["1:02:10", "45:10:00", "1:02:00"]}), schema, Reading())
    )
    assert (new.rows.time / old.rows.time.iloc[0]).tolist() == pytest.approx(
        [3730 / 2710, 1, 3720 / 2710]
    )


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        (np.float32([-99.9, 1.5, 2.5]), {"missing": "-99.9"}),
        (["-99,9", "1,5", "2,5"], {"missing": "-99.9", "decimal": ","}),
        (pd.to_datetime(["1900-01-01", "2024-01-01", "2024-03-05"]), {"missing": "1900-01-01"}),
    ],
)
def test_a_word_for_a_blank_is_known_however_the_source_keeps_it(cells, options):
    _, examples = read(pd.DataFrame({"x": cells, "label": list("aba")}), **options)
    assert examples.rows.x.isna().tolist() == [True, False, False]


@pytest.mark.parametrize(
    "spelling", ["%y-%m-%d", "%d-%m-%y", "%Y-%m-%d 14:00-15:00", "%Y-%m-%d 09:00-10:00"]
)
def test_a_date_with_a_short_year_or_a_slot_keeps_its_day(spelling):
    days = pd.date_range("2023-11-20", periods=90)
    schema, examples = read(
        pd.DataFrame({"day": days.strftime(spelling), "label": list("ab") * 45})
    )
    assert pd.to_datetime(examples.rows.day, unit="s").dt.floor("D").tolist() == days.tolist()
    assert not schema.inputs["day"].zone


@pytest.mark.parametrize(
    ("times", "hours_in_utc"),
    [
        (["09:00-10:00", "11:30-12:00", "14:00-15:00"], [9, 11.5, 14]),
        (["06:00-14:00", "14:00-22:00", "22:00-06:00"], [6, 14, 22]),
        (["02:00-05:00", "04:00-05:00", "09:00-05:00"], [7, 9, 14]),
        (["00:00-05:00", "00:00-05:00", "00:00-05:00"], [5, 5, 5]),
    ],
)
def test_the_whole_column_shows_whether_a_second_time_ends_a_slot(times, hours_in_utc):
    cells = [f"2024-01-{day} {time}" for day, time in zip((15, 16, 17), times, strict=True)]
    _, examples = read(pd.DataFrame({"at": cells, "label": list("aba")}))
    assert (examples.rows["at"] % 86_400 / 3600).tolist() == hours_in_utc


def test_a_rating_of_average_is_no_row_of_totals():
    ratings = ["good", "average", *["poor", "good"] * 5]
    table = pd.DataFrame({"rating": ratings, "age": [30, None, *range(10)], "label": [0, 1] * 6})
    assert len(read(table)[1].rows) == 12


def test_whole_numbers_with_spaces_are_a_vector_when_that_is_said():
    table = pd.DataFrame({"v": ["1 2 3", "4 5 6", "7 8 9"], "label": list("aba")})
    assert read(table, columns={"v": "vector"})[1].rows.shape == (3, 3)


@pytest.mark.parametrize(
    ("days", "spelling", "is_clear"),
    [
        (pd.date_range("2024-03-01", periods=21), "%y-%m-%d", False),
        (pd.date_range("2020", periods=60, freq="MS"), "%y-%m-%d", False),
        (pd.date_range("2020", periods=60, freq="ME"), "%y-%m-%d", False),
        (pd.date_range("2024-03-01", periods=21), "%d/%m/%y", True),
        (pd.to_datetime([f"{year}-09-15" for year in range(2010, 2025)]), "%d.%m.%y", True),
        (pd.date_range("2018", periods=132, freq="ME"), "%d/%m/%y", True),
        (pd.date_range("2015", periods=180, freq="MS") + pd.Timedelta(days=14), "%d/%m/%y", True),
    ],
)
def test_a_date_that_may_have_its_year_first_is_asked_about(days, spelling, is_clear):
    table = pd.DataFrame({"day": days.strftime(spelling), "x": 0.5})
    table["label"] = np.arange(len(days)) % 2
    schema, examples = read(table)
    if not is_clear:
        assert "day" in schema.left_out
        _, examples = read(table, date_order="ymd")
    assert pd.to_datetime(examples.rows.day, unit="s").tolist() == days.tolist()


def people_with_accounts(n_null, n_filled):
    accounts = [None] * n_null + [{"age": 20 + n} for n in range(n_filled)]
    return [{"user": each, "x": n % 7, "label": "ab"[n % 2]} for n, each in enumerate(accounts)]


@pytest.mark.parametrize("as_file", [False, True])
def test_a_lone_record_whose_object_is_null_has_blank_fields(as_file, tmp_path):
    schema, _ = read(pd.DataFrame(people_with_accounts(3, 9)))
    records = [{"user": None, "x": 1}]
    if as_file:
        records = tmp_path / "new.jsonl"
        records.write_text('{"user": null, "x": 1}\n')
    rows = read_all(read_new(records, schema, Reading())).rows
    assert rows["user.age"].isna().tolist() == [True] and rows.x.tolist() == [1]
    with pytest.raises(InputError, match=r"lacks the column 'user\.age'"):
        read_all(read_new([{"user": 5, "x": 1}], schema, Reading()))


def test_fields_that_a_long_file_shows_only_late_are_not_taken_for_blank(tmp_path):
    schema, _ = read(pd.DataFrame(people_with_accounts(3, 9)))
    lines = map(json.dumps, people_with_accounts(25_000, 5))
    (tmp_path / "new.jsonl").write_text("\n".join(lines))
    with pytest.raises(InputError, match=r"lacks the column 'user\.age'"):
        read_all(read_new(tmp_path / "new.jsonl", schema, Reading()))


def test_a_struct_that_is_null_in_the_first_rows_keeps_its_fields(tmp_path):
    pd.DataFrame(people_with_accounts(60_000, 20)).to_parquet(
        tmp_path / "t.parquet", row_group_size=50_000
    )
    _, examples = read(tmp_path / "t.parquet")
    assert examples.rows["user.age"].dropna().tolist() == list(range(20, 40))


def test_a_gap_between_digits_tells_two_categories_apart():
    assert plain("Plot 1_12") == plain("plot1 12") != plain("Plot 11_2")


@pytest.mark.parametrize("top", ["", "test/"])
def test_a_zip_may_hold_the_documents_of_one_class(top, tmp_path):
    for name in ("a/1.txt", "a/2.txt", "b/1.txt", "b/2.txt"):
        (tmp_path / "train" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "train" / name).write_text(f"Some words of {name} here.")
    schema, _ = read(tmp_path / "train")
    with zipfile.ZipFile(tmp_path / "test.zip", "w") as archive:
        archive.writestr(f"{top}a/1.txt", "One text.")
        archive.writestr(f"{top}a/2.txt", "Another text.")
    batches = read_new(tmp_path / "test.zip", schema, Reading(), label=True, classes=["a", "b"])
    assert list(read_all(batches).labels) == ["a", "a"]


def test_a_zipped_folder_with_no_classes_is_not_taken_for_one(tmp_path):
    with zipfile.ZipFile(tmp_path / "posts.zip", "w") as archive:
        archive.writestr("posts/1.txt", "One text.")
        archive.writestr("posts/2.txt", "Another text.")
    with pytest.raises(InputError, match="a folder of text files for each class"):
        read(tmp_path / "posts.zip")
