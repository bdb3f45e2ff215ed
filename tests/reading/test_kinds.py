"""Amounts, dates, addresses and vectors give all that they hold, or are named."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

from classbook import InputError
from classbook.reading.numbers import is_number, read_number

N = 200
RNG = np.random.default_rng(0)
NOISE, COINS = RNG.normal(size=N), RNG.choice(["a", "b"], N)
CENTS = RNG.permutation(100_000)[:N] / 100 + 0.01
MOMENTS = pd.Timestamp("2023-02-13", tz="UTC") + pd.to_timedelta(RNG.integers(0, 18_000, N), "h")


def table(name, values, labels=COINS):
    return pd.DataFrame({name: values, "noise": NOISE, "label": labels})


AMOUNTS = {
    "- $220.00": -220,
    "+ $5.00": 5,
    "$-3": -3,
    "USD 82.18": 82.18,
    "-82.18 EUR": -82.18,
    "CHF 1'250.50": 1250.5,
    "Rs.500": 500,
    "R$ 7": 7,
    "82.18 DR": -82.18,
    "82.18Cr": 82.18,
    "138.13-": -138.13,
    "€1.53M": 1_530_000,
    "($2.5bn)": -2.5e9,
    "£3m": 3e6,
    "12k": 12_000,
    "CHF 1'234.-": 1234,
    "Rs. 450/-": 450,
    "\u22124.5 %": -0.045,
}


@pytest.mark.parametrize("cell", AMOUNTS)
def test_amounts_as_banks_and_shops_write_them(cell):
    assert read_number(cell, ".") == pytest.approx(AMOUNTS[cell])


@pytest.mark.parametrize(
    "cell",
    ["3m", "(5", "--5", "-5 DR", "10+", "INV 1001", "5-7", "<5", "#5", "CAD-1001", "PHP7", "2-"],
)
def test_what_is_more_than_an_amount_is_no_number(cell):
    assert np.isnan(read_number(cell, "."))


@given(st.text("0123456789-.,\u0663\n", max_size=5), st.sampled_from(".,"))
def test_a_cell_is_a_number_just_if_it_can_be_read(cell, mark):
    assert is_number(cell, mark) == (not np.isnan(read_number(cell, mark)))


@given(
    st.integers(-(10**11), 10**11),
    st.sampled_from(["${}", "{} €", "GBP {}", "{}\xa0kr", "{}"]),
    st.sampled_from(["-{}", "- {}", "({})", "{}-", "{} DR"]),
    st.sampled_from([".,", ",.", ", "]),
)
def test_any_amount_survives_any_way_of_writing_it(cents, currency, minus, marks):
    cell = currency.format(f"{abs(cents) / 100:,.2f}".translate(str.maketrans(".,", marks)))
    cell = minus.format(cell) if cents < 0 else cell
    assert read_number(cell, marks[0]) == cents / 100


@pytest.mark.parametrize(
    ("plus", "minus"),
    [("+ ${}", "- ${}"), ("{} CR", "{} DR"), ("{}", "{} CR"), ("USD {}", "USD -{}")],
)
def test_a_column_of_amounts_is_numbers_with_their_signs(plus, minus, train):
    cells = [
        (minus if x < 0 else plus).format(amount) for x, amount in zip(NOISE, CENTS, strict=True)
    ]
    data = train(table("sum", cells).drop(columns="noise"))
    assert (data.rows["sum"].tolist(), data.said) == ((np.sign(NOISE) * CENTS).tolist(), "")


def test_another_currency_is_named(train, new):
    data = train(table("fee", [f"${amount}" for amount in CENTS]))
    assert new(table("fee", "USD 5"), data).said == ""
    assert "'fee' has € among its $" in new(table("fee", "5 EUR"), data).said
    assert "'fee' has AUD among its $" in new(table("fee", "AUD $5"), data).said


def test_cr_beside_rupees_is_a_credit_only_among_amounts_of_its_size(train):
    assert train(table("sum", ["₹450", "₹1200 Cr"] * 100)).rows["sum"].min() == -1200
    with pytest.raises(InputError, match="Cr may mean a crore or a credit"):
        train(table("price", ["₹5000000", "₹1.5 Cr"] * 100))


def test_a_letter_is_a_scale_only_if_several_cells_have_one(train):
    assert train(table("fans", ["950", "1.5k", "12k", "2M"] * 50)).rows.fans.max() == 2e6
    assert train(table("size", ["720", "1080", "4K", "8K"] * 50)).schema.kinds["size"] == "category"
    assert train(table("heat", [f"{k}K" for k in range(250, 450)])).rows.heat.min() == 250
    assert train(table("heat", [f"{k} K" for k in range(250, 450)])).rows.heat.min() == 250
    with pytest.raises(InputError, match="'12B' is not a finite number"):
        train(table("flat", ["12B", *(np.arange(N - 1) % 14)]))


def test_a_header_may_name_columns_by_amounts(write, train):
    assert (
        train(write("t.csv", "5K,10K,done\n" + "21,44,yes\n30,61,no\n" * 9)).schema.label == "done"
    )


def test_a_scale_is_not_applied_to_numbers_that_have_a_unit(train, new):
    data = train(table("mass", [f"{amount} kg" for amount in CENTS]))
    with pytest.raises(InputError, match="'5k' is not a finite number"):
        new(table("mass", "5k"), data)


@pytest.mark.parametrize("forms", [["~{}"], ["{} kg", "{} lb"], ["about {}"]])
def test_a_column_that_is_nearly_numbers_is_named(forms, train):
    cells = [forms[i % len(forms)].format(amount) for i, amount in enumerate(CENTS)]
    assert "'dose' mixes numbers with words" in train(table("dose", cells)).said


@pytest.mark.parametrize(
    "cells",
    [
        ["4K", "8K"],
        ["#1001", "#1002"],
        ["1", "1-", "2+"],
        ["[0, 17]", "[18, 34]"],
        [f"shop {i}" for i in range(20)],
        ["A1", "B2"],
    ],
)
def test_codes_are_not_nearly_numbers(cells, train):
    data = train(table("code", np.resize(cells, N)))
    assert (data.schema.kinds["code"], data.said) == ("category", "")


def test_codes_that_differ_by_a_leading_zero_stay_apart(train):
    assert train(table("zip", ["0389", "389", "4100", "77"] * 50)).rows.zip.nunique() == 4
    assert train(table("zip", ["0389", "4100"] * 100)).schema.kinds["zip"] == "number"


@pytest.mark.parametrize("blank", [-999, "-999.0"])
@pytest.mark.parametrize("missing", [["-999"], [-999], "-999"])
def test_a_missing_number_is_a_blank_however_it_is_held(blank, missing, train):
    cells = [blank, *CENTS[1:].astype(type(blank) if isinstance(blank, str) else float)]
    assert train(table("x", cells), missing=missing).rows.x.count() == N - 1
    assert (
        len(train(table("x", CENTS, [str(blank), *"01" * 99, "0"]), missing=missing).rows) == N - 1
    )


def test_a_date_is_a_number_and_two_give_their_gap(train):
    days, ordered = RNG.integers(0, 30, N), MOMENTS.tz_localize(None).normalize()
    shipped = (ordered + pd.to_timedelta(days, "D")).strftime("%d %b %Y")
    data = train(table("ordered", ordered).assign(shipped=shipped), "label")
    assert data.rows.ordered.tolist() == [moment.timestamp() for moment in ordered]
    assert data.rows["shipped (days after ordered)"].tolist() == days.tolist()
    assert data.schema.show("ordered", ordered[0].timestamp()) == str(ordered[0].date())


def test_one_column_may_show_the_order_of_day_and_month_for_another(train):
    frame = table("due", ["01/02/2024", "03/02/2024"] * 100).assign(paid="25/02/2024")
    assert train(frame, "label").rows["paid (days after due)"].unique().tolist() == [24, 22]


SPELLINGS = {
    "typed": lambda moments: moments,
    "offsets": lambda moments: [moment.isoformat() for moment in moments],
    "names": lambda moments: moments.strftime("%Y-%m-%d %H:%M:%S %Z"),
}


@pytest.mark.parametrize("spell", SPELLINGS)
@pytest.mark.parametrize("zone", ["America/New_York", "Europe/Paris", "Asia/Tokyo"])
def test_the_same_instants_in_another_zone_are_the_same(spell, zone, train, new):
    local = MOMENTS.tz_convert(zone)
    data = train(table("at", SPELLINGS[spell](local)))
    assert data.rows["at (hour)"].tolist() == local.hour.tolist()
    assert data.rows["at (weekday)"].tolist() == local.day_name().tolist()
    for cells in (MOMENTS, MOMENTS.strftime("%Y-%m-%dT%H:%MZ"), MOMENTS.tz_convert("Asia/Kolkata")):
        assert_frame_equal(new(table("at", cells), data).rows, data.rows)
    unzoned = new(table("at", local.tz_localize(None)), data)
    assert_frame_equal(unzoned.rows.drop(columns="at"), data.rows.drop(columns="at"))
    assert "no known zone" in unzoned.said


def test_an_unknown_zone_a_mix_of_zones_and_a_date_for_never(train, new):
    data = train(table("at", MOMENTS.tz_convert("America/New_York")))
    assert "no known zone" in new(table("at", "2024-03-01 10:00 IST"), data).said
    for never in ("9999-12-31T23:59:59Z", "9999-12-31 23:59:59", "0001-01-01"):
        assert new(table("at", never), data).rows["at"].notna().all()
    zones = RNG.choice(["America/Denver", "Asia/Tokyo"], N)
    mixed = [at.tz_convert(zone).isoformat() for at, zone in zip(MOMENTS, zones, strict=True)]
    assert "several time zones" in train(table("at", mixed)).said


@pytest.mark.parametrize(
    "form",
    [
        "%Y/%m/%d %I:%M:%S %p GMT-5",
        "%a %b %d %H:%M:%S -0500 %Y",
        "%d/%b/%Y:%H:%M:%S -0500",
        "%a %b %d %Y %H:%M:%S GMT-0500 (Eastern Standard Time)",
        "%B %d, %Y at %I:%M %p EST",
        "%d%b%Y:%H:%M:%S EST",
        "%Y%m%dT%H%M%S-0500",
    ],
)
def test_timestamps_as_programs_write_them(form, train):
    data = train(table("at", (MOMENTS - pd.Timedelta(hours=5)).strftime(form)))
    assert (data.rows["at"].tolist(), data.said) == ([at.timestamp() for at in MOMENTS], "")


def test_dates_of_digits_alone_or_among_many_blanks_and_those_in_no_known_form(train):
    days = MOMENTS.normalize()
    for cells in (days.strftime("%Y%m%d").astype(int), days.strftime("%Y-%m-%d")):
        assert train(table("at", cells)).rows["at"].tolist() == [day.timestamp() for day in days]
    for blank in ("0000-00-00 00:00:00", "never"):
        cells = np.where(np.arange(N) % 3, days.strftime("%Y-%m-%d"), blank)
        assert train(table("at", cells)).rows["at"].count() == 133
    assert "looks like dates" in train(table("at", MOMENTS.strftime("%Hh on %j/%Y 0:%M"))).said


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%m/%d/%y"])
def test_two_digits_stand_for_the_year_nearest_to_trainings(form, train, new):
    born = pd.date_range("1950", "2005", periods=N).normalize()
    data = train(table("born", born.strftime(form)))
    assert new(table("born", born.strftime("%m/%d/%y")), data).rows.born.tolist() == [
        day.timestamp() for day in born
    ]


def test_two_digits_never_put_a_birth_in_the_future(train, new):
    born = pd.date_range("1980", "2005", periods=N).normalize()
    data = train(table("born", born.strftime("%d/%m/%y")))
    older = pd.date_range("1940-03-25", periods=N)
    seconds = new(table("born", older.strftime("%d/%m/%y")), data).rows.born
    assert seconds.tolist() == [day.timestamp() for day in older]


def test_zones_are_named_where_training_had_none(train, new):
    data = train(table("at", MOMENTS.tz_localize(None)))
    assert "'at' has time zones" in new(table("at", MOMENTS), data).said


def test_serial_numbers_in_place_of_dates_are_named(train, new):
    with pytest.raises(InputError, match=r"row 1: '45000' is not a date.*'at'"):
        new(table("at", 45_000), train(table("at", MOMENTS)))


@pytest.mark.parametrize(("step", "parts"), [("D", {"weekday"}), ("5D", {"weekday", "month"})])
def test_under_time_only_what_carries_into_the_future_stays(step, parts, train):
    ordered = pd.date_range("2021-01-01", periods=N, freq=step)
    frame = table("ordered", ordered).assign(
        shipped=ordered + pd.to_timedelta(RNG.integers(0, 9, N), "D"),
        invoice=np.arange(N) ** 2,
        born=pd.Timestamp("1950") + pd.to_timedelta(RNG.integers(0, 20_000, N), "D"),
    )
    features = set(train(frame, "label", time="ordered").rows)
    assert {"born", "shipped (days after ordered)", "born (days after ordered)"} <= features
    assert not {"ordered", "shipped", "invoice"} & features
    assert {part for part in ("weekday", "month") if f"shipped ({part})" in features} == parts


def test_birth_dates_are_used_even_if_the_file_is_sorted_by_them(train):
    born = pd.date_range("1950", "2005", periods=N).normalize()
    assert "born" in train(table("born", born, born.year < 1975)).rows


@pytest.mark.parametrize(
    "form", ["https://{}.example/{}/{}", "/srv/{}/{}_{}.log", "{}.{}@{}.example"]
)
@pytest.mark.parametrize("beside", [[], ["noise"]])
def test_distinct_addresses_are_text(form, beside, train):
    cells = [form.format(f"site{i}", ["login", "news"][i % 2], i) for i in range(N)]
    assert train(table("link", cells)[["link", *beside, "label"]]).schema.kinds["link"] == "text"


def test_distinct_names_are_text_and_distinct_codes_are_not(train):
    names = ["".join(letters) for letters in RNG.choice(list("aeioklmnrst"), (N, 7))]
    hashes = [RNG.bytes(16).hex() for _ in range(N)]
    invoices = [f"{'INV' if i % 3 else 'CRN'}-{1000 + i}" for i in range(N)]
    scans = [f"scans/img_{i:04}.png" for i in range(N)]
    data = train(table("surname", names).assign(a=hashes, b=invoices, c=scans), "label")
    assert (data.schema.kinds["surname"], list(data.schema.left_out)) == ("text", ["a", "b", "c"])


VECTORS = RNG.normal(size=(N, 4)).round(4)


def as_file(ending, writer, **options):
    def save(frame):
        getattr(frame, writer)(name := f"t.{ending}", **options)
        return name

    return save


HELD = {
    "arrays": lambda frame: frame,
    "lists": lambda frame: frame.assign(v=VECTORS.tolist()),
    "Polars": lambda frame: pl.from_pandas(frame),
    "records": lambda frame: frame.assign(v=VECTORS.tolist()).to_dict("records"),
    "NumPy's lists": lambda frame: frame.assign(v=[str(list(v)) for v in VECTORS]),
    "no brackets": lambda frame: frame.assign(v=[" ".join(f"{x:.4f}" for x in v) for v in VECTORS]),
    "CSV": as_file("csv", "to_csv", index=False),
    "Parquet": as_file("parquet", "to_parquet"),
    "JSON": as_file("jsonl", "to_json", orient="records", lines=True),
}


@pytest.mark.parametrize("held", HELD)
def test_vectors_of_one_length_are_number_columns(held, write, train):
    data = train(HELD[held](table("v", list(VECTORS))))
    assert list(data.rows) == ["v (1)", "v (2)", "v (3)", "v (4)", "noise"]
    assert_allclose(data.rows.iloc[:, :4], VECTORS)


def test_a_blank_vector_is_blanks_and_one_of_another_length_is_named(train):
    assert train(table("v", [None, *VECTORS[1:]])).rows["v (2)"].count() == N - 1
    with pytest.raises(InputError, match=r"row 200: .* is not 4 numbers.*'v'"):
        train(table("v", [*VECTORS[1:], [1, 2]]))
    assert (
        "'v' holds lists of numbers"
        in train(table("v", [v[: 2 + (v[0] > 0)] for v in VECTORS])).said
    )


def test_lists_of_words_are_words(train):
    tags = [np.array(["red", "big"][: 1 + i % 2]) for i in range(N)]
    assert train(table("tags", tags)).rows.tags.nunique() == 2


def test_columns_that_arrow_holds(train):
    frame = table("v", VECTORS.tolist()).assign(who=[{"age": i % 9} for i in range(N)], none=None)
    frame = pa.table(frame[["none", "who", "v", "label"]]).to_pandas(types_mapper=pd.ArrowDtype)
    assert list(train(frame).rows) == ["who.age", "v (1)", "v (2)", "v (3)", "v (4)"]
    assert "who" in train(frame, columns={"who": "ignore"}).schema.left_out


@pytest.mark.parametrize("form", ["{:.5g}", "{:.6e}"])
def test_a_vector_with_no_brackets_may_hold_zeros_and_exponents(form, train):
    vectors = np.c_[VECTORS, np.where(np.arange(N) % 9, 0.25, 0), np.full(N, 4e-5)]
    vectors[7] = 0
    data = train(table("v", [" ".join(map(form.format, v)) for v in vectors]))
    assert_allclose(data.rows.iloc[:, :6], vectors, rtol=1e-4)


def test_nobody_is_born_in_the_future(train):
    born = pd.date_range("1935", "1965", periods=N).normalize()
    assert train(table("dob", born.strftime("%m/%d/%y"))).rows.dob.max() == born[-1].timestamp()


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        (["2:30 PM", "9:10:15 AM", "4:00:20 PM"], 14.5 * 3600),
        (["14:30", "09:10:15", "16:00:20"], 14.5 * 3600),
        (["14:30", "09:10", "16:00", "11:05:20"], 14.5 * 3600),
        (["45:10", "1:02:10", "50:00:00"], 45 * 60 + 10),
        (["3:45", "1:02:10", "4:10"], 3 * 60 + 45),
    ],
)
def test_two_fields_beside_three_are_minutes_unless_they_are_times_of_day(cells, first, train):
    assert train(table("at", np.resize(cells, N))).rows["at"].iloc[0] == first


def test_plain_numbers_show_whether_a_letter_is_a_scale(train):
    salaries = [f"{40 + i % 38}K" for i in range(N - 4)] + ["55000", "61000", "48000", "70000"]
    assert train(table("pay", salaries)).rows.pay.between(40_000, 77_000).all()


def test_a_bound_with_an_exponent_lies_beside_its_limit(train):
    p = train(table("p", ["<2e-16", "<1E-05", *(f"{x:.4f}" for x in CENTS[2:] / 1e3)])).rows.p
    assert p.tolist()[:2] == pytest.approx([1.5e-16, 0.5e-5], rel=1e-6, abs=0)
