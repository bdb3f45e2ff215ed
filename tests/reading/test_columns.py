"""What each column is taken for, and the columns that are named because they leak."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from classbook import InputError
from classbook.reading.numbers import read_number
from classbook.reading.times import read_date, read_duration

N = 200
RNG = np.random.default_rng(0)
NOISE, COINS = RNG.normal(size=N), RNG.choice(["a", "b"], N)
SORTED = np.repeat(["a", "b"], N // 2)
SALARIES = np.sort(RNG.choice(np.arange(20_000, 90_000), N, replace=False))


def table(name, values, labels=COINS):
    return pd.DataFrame({name: list(values), "noise": NOISE, "label": labels})


@given(st.floats(allow_nan=False, allow_infinity=False), st.sampled_from(".,"), st.booleans())
def test_any_number_survives_either_decimal_mark(train, value, mark, beside_an_ornament):
    cell = repr(value).replace(".", mark)
    assert read_number(cell, mark) == value
    # A column of bare digits is read by a quicker way than one with an amount in it.
    frame = pd.DataFrame({"x": [cell, "$1" if beside_an_ornament else "1"] * 2, "y": list("abab")})
    rows = train(frame, decimal=mark, columns={"x": "number"}).rows
    assert rows.x.tolist() == [value, 1] * 2


@pytest.mark.parametrize(
    ("cell", "mark", "value"),
    [
        ("1,234.5", ".", 1234.5),
        ("1.234,5 €", ",", 1234.5),
        ("1.234", ",", 1234),
        ("₹12,34,567", ".", 1234567),
        ("-$3", ".", -3),
        ("50%", ".", 0.5),
        ("(432)", ".", -432),
        ("$(1,432.50)", ".", -1432.5),
        ("($4)", ".", -4),
        ("(5%)", ".", -0.05),
    ],
)
def test_numbers_as_people_type_them(cell, mark, value):
    assert read_number(cell, mark) == value


def test_stray_words_among_numbers_are_named(train):
    words = ["ask", "tbd", "see note", "lost", "late", "none yet"]
    frame = table("pay", [*SALARIES[:94], *words] * 2)
    with pytest.raises(InputError, match=r"row 95: 'ask'.*'pay'.*'none yet'.*--missing"):
        train(frame)
    assert train(frame, missing=words).rows.pay.count() == 188


def test_a_failed_formula_is_a_blank(train):
    assert train(table("pay", ["#DIV/0!", *SALARIES[1:]])).rows.pay.count() == N - 1


def test_codes_that_are_often_numbers_stay_categories(train):
    data = train(table("ticket", [f"PC {n}" if n % 4 == 0 else n for n in SALARIES]))
    assert data.schema.kinds["ticket"] == "category"
    assert "'ticket' mixes numbers with words" in data.said


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("", range(N)),
        ("n", range(1, N + 1)),
        ("invoice", range(5000, 5000 + N)),
        ("visit_id", [1000, *range(1000, 1199)]),
        ("PassengerId", SALARIES),
        ("Order No.", SALARIES),
        ("code", [f"P{i:03}" for i in range(N)]),
    ],
)
def test_an_id_is_left_out_with_a_warning(name, values, train):
    data = train(table(name, values, SORTED))
    assert (list(data.rows), "looks like an ID" in data.said) == (["noise"], True)


@pytest.mark.parametrize(
    ("name", "values", "first"),
    [
        ("salary", SALARIES, SALARIES[0]),
        ("salary", range(30_000, 130_000, 500), 30_000),
        ("salary", range(30_000, 30_200), 30_000),
        ("price index", SALARIES, SALARIES[0]),
        ("no of shares", SALARIES, SALARIES[0]),
        ("paid", SALARIES, SALARIES[0]),
        ("year", range(1801, 2001), 1801),
        ("weight", [f"{i / 4}kg" for i in range(200, 400)], 50),
        ("height", [f"{i / 100} m" for i in range(N)], 0),
        ("wait", pd.to_timedelta(range(1, N + 1), "min"), 60),
    ],
)
def test_a_real_feature_is_never_dropped_as_an_id(name, values, first, train):
    data = train(table(name, values, SORTED))
    assert data.rows[name].iloc[0] == first
    assert not data.said


@pytest.mark.parametrize("name", ["patient_id", "who"])
@pytest.mark.parametrize("spell", [int, "P{}".format])
def test_the_group_column_numbers_the_subjects_and_is_no_feature(name, spell, train):
    subjects = np.arange(N) // 3
    frame = table(name, map(spell, subjects), COINS[subjects])
    grouped = train(frame, group=name)
    assert (grouped.said, list(grouped.rows)) == ("", ["noise"])
    assert grouped.groups.tolist() == subjects.tolist()


def test_a_measure_is_no_subject_for_its_name_alone(train):
    assert train(table("order", NOISE.round(1))).said == ""


@pytest.mark.parametrize("name", ["credit", "vote"])
def test_real_tables_keep_every_row_and_column_in_silence(name, real, train):
    frame = pd.read_csv(path := real(f"mixed/{name}.csv"))
    data = train(path)
    assert (data.rows.shape, data.said) == (frame.iloc[:, :-1].shape, "")


def test_labels_that_look_like_blanks_or_numbers_are_kept(write, train):
    labels = ["nan", "None", "01", "1", "1.0"] * 3
    write("t.csv", "x,label\n" + "".join(f"{i % 4},{y}\n" for i, y in enumerate(labels)))
    assert train("t.csv").labels.tolist() == labels


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["<=50K", "<=50K.", ">50K", ">50K"], "labels '<=50K.' are read as '<=50K'"),
        (["café", "cafe", "go", "go"], "separate classes: 'cafe', 'café'"),
        (["stya", *["stay", "go"] * 99, "go"], "one row cannot be both learnt and tested: 'stya'"),
        (["A+", "A-", "-1", "1"], ""),
    ],
)
def test_odd_classes_are_named(labels, message, train):
    said = train(table("x", NOISE**2, np.resize(labels, N))).said
    assert message in said if message else not said


def test_categories_that_look_alike_are_named(train):
    assert "'plan': 'GOLD', 'Gold'" in train(table("plan", ["Gold", "GOLD", "A", "B"] * 50)).said


@pytest.mark.parametrize("values", [["2D", "3D"], ["1.2.10", "2.0.1"], ["10-19", "20-29"]])
def test_codes_are_not_taken_for_dates_or_durations(values, train):
    assert train(table("code", values * 100)).rows.code.tolist() == values * 100


DISHES = {
    "Thai": (["ผัดไทย", "ต้มยำกุ้ง", "ส้มตำ", "แกงเขียวหวาน", "ข้าวผัด"], ["อร่อยมาก", "แย่ที่สุด"]),
    "Chinese": (["饺子", "炒饭", "烤鸭", "面条", "火锅"], ["很好吃", "最差"]),
    "English": (["rice ", "soup ", "duck ", "fish ", "pie "], ["tasty", "worst"]),
}


@pytest.mark.parametrize("script", DISHES)
def test_short_messages_are_text_in_any_script(script, train):
    dishes, verdicts = DISHES[script]
    messages = [a + b + verdict for a in dishes for b in dishes for verdict in verdicts]
    frame = table("said", messages * 4).assign(dish=np.resize(dishes, N))
    kinds = train(frame, "label").schema.kinds
    assert (kinds["said"], kinds["dish"]) == ("text", "category")


MOMENTS = pd.Timestamp("2024-02-13 15:00") + pd.to_timedelta(RNG.integers(0, 9000, N), "h")


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%dT%H:%M:%S+02:00",
        "%Y/%m/%d %H:%M:%S.%f",
        "%d.%m.%Y %H:%M",
        "%d/%m/%y %H:%M",
        "%m/%d/%Y %I:%M %p",
        "%B %d, %Y %H:%M",
        "%a, %d %b %Y %H:%M:%S GMT",
        "%d-%b-%y %H:%M",
        None,
    ],
)
def test_a_date_gives_its_month_weekday_and_hour(form, train):
    data = train(table("at", MOMENTS.strftime(form) if form else MOMENTS))
    assert data.rows["at (month)"].tolist() == MOMENTS.strftime("%b").tolist()
    assert data.rows["at (weekday)"].tolist() == MOMENTS.day_name().tolist()
    assert data.rows["at (hour)"].tolist() == MOMENTS.hour.tolist()
    assert data.schema.sources("at (hour)") == ["at"]


@given(st.datetimes(pd.Timestamp("1700"), pd.Timestamp("2200")), st.sampled_from(["dmy", "mdy"]))
def test_any_date_survives_either_order(moment, order):
    moment = pd.Timestamp(moment).floor("s")
    cell = moment.strftime("%d/%m/%Y %H:%M:%S" if order == "dmy" else "%m/%d/%Y %H:%M:%S")
    assert read_date(cell, order)[0] == moment.timestamp()


def test_dates_that_may_have_either_order_are_not_guessed(train):
    frame = table("at", ["01/02/2024", "03/02/2024"] * 100)
    assert "--date-order" in train(frame).said
    assert train(frame, date_order="dmy").rows["at (month)"].unique().tolist() == ["Feb"]
    with pytest.raises(InputError, match="--date-order"):
        train(frame, time="at")


@pytest.mark.parametrize(
    ("step", "features"),
    [("min", []), ("h", []), ("D", ["at (weekday)"]), ("-1D", ["at (weekday)"])],
)
def test_dates_do_not_leak_a_sorted_label(step, features, train):
    frame = table("at", pd.date_range("2024-01-01", periods=N, freq=step), SORTED)
    assert list(train(frame).rows) == [*features, "noise"]


def test_a_season_within_one_year_is_a_feature(train):
    days = pd.date_range("2024-03-01", periods=N)
    assert "at (month)" in train(table("at", days, days.month.isin([5, 6]))).rows


@pytest.mark.parametrize(
    "cell",
    ["1:30:00", "01:30", "0 days 01:30:00", "90 min", "90 mins", "1h 30m", "1.5 Hours", "PT1H30M"],
)
def test_a_duration_is_its_seconds(cell):
    assert read_duration(cell) == 5400


def test_durations_are_numbers_however_new_data_holds_them(train, new):
    data = train(table("wait", pd.to_timedelta(SALARIES, "s")))
    waits = pd.DataFrame({"wait": ["0:01:30", "33 min", "1 day, 1:00:00", "26:00:00"], "noise": 0})
    assert new(waits, data).rows.wait.tolist() == [90, 1980, 90_000, 93_600]
    assert data.schema.show("wait", 1980.0) == "0:33:00"
    with pytest.raises(InputError, match="'45' is not a duration"):
        new(waits.assign(wait=45), data)


@pytest.mark.parametrize("cell", ["2024-03-01", "1:10:00"])
def test_a_word_among_dates_or_durations_is_a_named_blank(cell, train):
    data = train(
        table("at", ["never", *[cell] * (N - 1)]), columns={"at": "date"} if "-" in cell else {}
    )
    assert "row 1: 'never' is not a d" in data.said
    assert data.rows.iloc[:, 0].replace("", None).count() == N - 1


def test_race_times_under_an_hour_are_minutes(train):
    assert train(table("time", ["59:10", "1:02:10"] * 100)).rows.time.unique().tolist() == [
        3550,
        3730,
    ]


@pytest.mark.parametrize("values", [MOMENTS, MOMENTS.strftime("%d.%m.%Y %H:%M"), SALARIES[::-1]])
def test_the_time_column_orders_the_rows_and_is_no_feature(values, train):
    data = train(table("at", values), time="at")
    expected = values if isinstance(values, np.ndarray) else MOMENTS
    assert (
        np.argsort(data.times, stable=True).tolist()
        == np.argsort(np.array(expected), stable=True).tolist()
    )
    assert "at" not in data.rows


@pytest.mark.parametrize(
    ("values", "message"),
    [(COINS, "needs dates or numbers"), ([None, *NOISE[1:]], "row 1: the time")],
)
def test_a_time_column_that_cannot_order_the_rows_is_refused(values, message, train):
    with pytest.raises(InputError, match=message):
        train(table("at", values), time="at")
