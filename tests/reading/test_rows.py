"""Rows are conserved: each one comes back in its place, and one that is not data is named."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import classbook
from classbook import InputError
from classbook.reading import cells
from classbook.reading.examples import ALL, read_training
from classbook.reading.options import Reading


@pytest.fixture(scope="module")
def texts(train):
    return train(pd.DataFrame({"text": ["the pills", "see you"] * 2, "label": ["spam", "ham"] * 2}))


def test_rows_come_under_the_callers_index(people, train, new):
    people.index = [f"r{i % 7}" for i in range(60)]
    people.iloc[3, -1] = None
    data = train(people)
    assert data.index.equals(people.index.delete(3))
    assert new(people, data).index.equals(people.index)


def test_blank_labels_are_left_out_with_a_count_and_can_be_predicted(people, write, train, new):
    people.loc[[1, 5], "label"] = None
    data = train(write("t.csv", people.to_csv(index=False)))
    assert "2 rows with a blank label ('label') left out: rows 3, 7" in data.said
    assert (len(data.rows), len(new("t.csv", data).rows)) == (58, 60)
    with pytest.raises(InputError, match="blank in every row"):
        train(people.assign(label=None))


@pytest.mark.parametrize("place", [0, 1, 2])
@pytest.mark.parametrize("header", [True, False])
def test_a_row_of_only_commas_is_a_row(place, header, people, write, train, new):
    lines = ["30,1.6,Lyon", "31,1.8,Lyon"]
    lines.insert(place, ",,")
    trained = train(write("t.csv", people.to_csv(index=False, header=header)))
    data = new(write("new.csv", "age,height,town\n" * header + "\n".join(lines) + "\n\n"), trained)
    assert data.rows.iloc[:, 0].isna().tolist() == [row == place for row in range(3)]
    assert f"row {place + 1 + header}: this looks like an empty row" in data.said


def test_a_thin_first_row_is_not_taken_for_a_title(people, write, train, new):
    trained = train(write("t.csv", people.to_csv(index=False, header=False)))
    assert len(new(write("new.csv", ",,Lyon\n30,1.6,Lyon\n31,1.8,Lyon\n"), trained).rows) == 3


def test_one_row_may_be_a_series_or_a_dictionary(people, train, new):
    data = train(people)
    for row in (people.iloc[0], people.iloc[0].to_dict()):
        assert_frame_equal(new(row, data).rows, data.rows[:1])


def test_a_line_with_nothing_on_it_is_named(people, write, train, new):
    data = new(write("t.csv", "age,height,town\n30,1.6,Lyon\n\n31,1.8,Lyon\n"), train(people))
    assert (data.rows.index.tolist(), "row 3: a line with nothing" in data.said) == ([2, 4], True)


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("t.csv", "text\none\n\nthree\n\n", ["one", "", "three"]),
        ("t.csv", 'text\none\ntwo\n""\n', ["one", "two", ""]),
        ("t.csv", "text\nwell, one\nwell, two\n", ["well, one", "well, two"]),
        ("t.txt", "one\n\nthree\n", ["one", "", "three"]),
        ("t.txt", "the pills\nsee you\n", ["the pills", "see you"]),
        ("t.txt", "text me\nsee you\n", ["text me", "see you"]),
        ("t.txt", "well, one\nwell, two", ["well, one", "well, two"]),
        ("t.txt", '"one\ntwo\n40"\n', ['"one', "two", '40"']),
        ("t.txt", "text\none\n", ["one"]),
        ("t.txt", "id\ttext\n7\tone, two\n", ["one, two"]),
    ],
)
def test_each_line_is_one_document(name, content, expected, texts, write, new):
    assert new(write(name, content), texts).rows.text.tolist() == expected


def test_a_list_of_texts_keeps_its_empty_ones(texts, new):
    assert new(["one", "", None], texts).rows.text.tolist() == ["one", "", ""]


def test_a_stray_quotation_mark_cannot_swallow_rows(texts, write, new):
    write("t.tsv", content := 'id\ttext\n1\t"big\n2\tb\n3\tc\n4\ttv 40"\n')
    with pytest.raises(InputError, match=r"row 2: a quotation mark.*--no-quotes"):
        new("t.tsv", texts)
    assert len(new("t.tsv", texts, quotes=False).rows) == 4
    assert len(new("t.tsv", texts, quotes=True).rows) == 1
    assert "row 2: a quotation mark" in new(write("t.csv", content.replace("\t", ",")), texts).said
    prose = 'text,id\n"\nhello",1\n"yes, two\nlines",2\n'
    assert "quotation" not in new(write("t.csv", prose), texts).said


STRAYS = {
    "units": (1, "years,m,,", "a row of units"),
    "units in brackets": (1, "[yr],(m),name,class", "a row of units"),
    "header": (31, "age,height,town,label", "the header again"),
    "header with a byte-order mark": (31, "\ufeffAGE,HEIGHT,TOWN,LABEL", "the header again"),
    "total": (61, "Total,102.1,,", "a row of totals"),
    "total as the label": (61, "1600,102.1,,Total", "a row of totals"),
    "total twice": (61, "1600,102.1,Total,Total", "a row of totals"),
    "subtotal": (21, "530,34.2,Lyon subtotal,", "a row of totals"),
    "mean": (61, "29.5,1.7,Average,", "a row of totals"),
    "sums without the word": (61, "{age},{height},All,All", "a row of totals"),
}


@pytest.mark.parametrize("kind", STRAYS)
def test_a_row_that_is_not_data_is_named_and_shifts_nothing(kind, people, write, train, new):
    place, line, what = STRAYS[kind]
    lines = people.to_csv(index=False).splitlines()
    lines.insert(place, line.format(**people[["age", "height"]].sum().round(2)))
    data = train(write("t.csv", "\n".join(lines)))
    assert f"row {place + 1}: this looks like {what}" in data.said
    assert_frame_equal(data.rows.reset_index(drop=True), people.drop(columns="label"))
    predicted = new("t.csv", data)
    assert f"row {place + 1}: this looks like {what}" in predicted.said
    assert_frame_equal(predicted.rows.drop(place + 1), data.rows)
    assert len(predicted.rows) == 61


def test_joined_files_whose_columns_differ_in_order_are_refused(people, write, train):
    write("t.csv", people.to_csv(index=False) + people.iloc[:, [1, 0, 2, 3]].to_csv(index=False))
    with pytest.raises(InputError, match="row 62: the header comes again"):
        train("t.csv")


@pytest.mark.parametrize("word", ["Total", "Average"])
def test_total_may_be_an_ordinary_category(word, people, train):
    people["town"] = np.tile(["Partial", word], 30)
    assert len(train(people.assign(label=people.label == "tall")).rows) == 60


def test_an_unlabelled_row_is_not_totals_for_saying_average(people, train, new):
    people["town"] = np.tile(["Good", "Average"], 30)
    data = new(people.assign(label=None), train(people))
    assert (data.rows.town.tolist(), data.said) == (people.town.tolist(), "")


def test_a_known_category_with_a_blank_beside_it_gets_its_prediction(write):
    rating = np.resize(["good", "poor", "average"], 90)
    table = pd.DataFrame({"rating": rating, "x": np.arange(90) % 7, "z": np.arange(90) % 5})
    model = classbook.fit(table.assign(label=rating == "good"), model="bayes")
    rows = write("new.csv", "rating,x,z\ngood,1,2\naverage,3,\npoor,2,4\ngood,5,1\n")
    assert classbook.predict(model, rows).iloc[:, 0].tolist() == [True, False, False, True]


def test_kept_columns_are_as_the_input_spells_them(people, write, train, new, monkeypatch):
    monkeypatch.setattr(cells, "CHUNK_ROWS", 25)
    people.insert(0, "Order ID", [f"{i:03}" for i in range(60)])
    people["height"] = people.height.map("{:.3f}".format)
    data = new(write("t.csv", people.to_csv(index=False)), train(people), keep=["order_id", 3])
    assert_frame_equal(data.kept.set_axis(data.index), people[["Order ID", "height"]])
    assert list(train(people, keep=ALL).kept) == list(people)


def test_labels_in_another_order_than_their_rows_are_refused(people):
    X, y = people.drop(columns="label"), people.label.sort_values()
    with pytest.raises(InputError, match="another order"):
        read_training(X, y, Reading())
    _, [examples] = read_training(X, y.loc[X.index], Reading())
    assert examples.labels.tolist() == people.label.tolist()


def test_true_and_false_beside_a_blank_label_are_still_booleans(write):
    name = write("t.csv", "x,y\n" + "1,True\n9,False\n" * 10 + "5,\n")
    with pytest.warns(UserWarning, match="blank label"):
        model = classbook.fit(name, model="bayes")
    assert model.predict(pd.read_csv(name))[:2].tolist() == [True, False]


QUESTIONS = "How old are you?,How tall are you?,Where do you live?,Are you tall?"
IMPORT_IDS = ",".join(f'"{{""ImportId"":""QID{j}""}}"' for j in range(4))


@pytest.mark.parametrize("rows", [[QUESTIONS], [QUESTIONS, IMPORT_IDS], [QUESTIONS, "a,b,c,d"]])
@pytest.mark.parametrize("numbers", [True, False])
def test_a_surveys_further_header_rows_are_no_answers(rows, numbers, people, write, train):
    if not numbers:
        people = people.assign(age=np.where(people.age > 30, "old", "young"), height=people.label)
    names, *answers = people.to_csv(index=False).splitlines()
    data = train(write("t.csv", "\n".join([names, *rows, *answers])))
    assert_frame_equal(data.rows.reset_index(drop=True), people.drop(columns="label"))
    assert "more of the header" in data.said


def test_two_surveys_joined_and_one_with_boxes_to_tick(people, write, train):
    names, *answers = people.to_csv(index=False).splitlines()
    assert (
        len(train(write("t.csv", "\n".join([names, QUESTIONS, IMPORT_IDS, *answers] * 2))).rows)
        == 120
    )
    boxes = "Ways,,Happy\nEmail,Phone,Response\n" + "Email,,yes\n,Phone,no\n" * 20
    assert set(train(write("t.csv", boxes)).labels) == {"yes", "no"}


def test_a_first_row_with_a_rare_class_is_data(train):
    texts = [f"my order {i} is late" for i in range(50)]
    assert len(train(pd.DataFrame({"text": texts, "label": ["odd", *"ab" * 24, "a"]})).rows) == 50


def test_a_first_row_of_rare_words_is_predicted(train, new):
    data = train(pd.DataFrame({"land": ["DE", "UK"], "coin": ["EUR", "GBP"], "y": ["a", "b"]}))
    rows = pd.DataFrame({"land": ["UK", *["DE"] * 50], "coin": ["GBP", *["EUR"] * 50]})
    assert new(rows, data).said == ""


@pytest.mark.parametrize("n", [4, 60, 300])
def test_a_table_of_texts_joined_to_itself_keeps_its_header(n, write, train):
    rows = "".join(f"my order {i} is late,{'ab'[i % 2]}\n" for i in range(n))
    data = train(write("t.csv", ("complaint,team\n" + rows) * 2))
    assert (data.schema.label, data.labels.tolist()) == ("team", list("ab" * n))


def test_lines_that_each_hold_a_comma_are_told_of_the_flag_that_keeps_them_whole(texts, write, new):
    write("t.csv", "hello, cheap pills\nhello, see you\n")
    assert "--lines" in new("t.csv", texts, header=False).said
    assert new("t.csv", texts, lines=True).rows.text.tolist()[0] == "hello, cheap pills"


def test_a_word_for_a_blank_among_numeric_labels_is_named_or_left_out(write, train, new):
    write("t.csv", "x,label\n" + "1,0\n2,1\n3,null\n" * 5)
    assert "--missing 'null'" in train("t.csv").said
    data = train("t.csv", missing=["null"])
    assert data.labels.tolist() == new("t.csv", data, label=True).labels.tolist() == ["0", "1"] * 5


def test_a_label_in_the_first_column_is_suggested(write, train):
    write("t.tsv", "".join(f"{['ham', 'spam'][i % 2]}\tcall me at {i}\n" for i in range(1200)))
    with pytest.raises(InputError, match="--label 'column 1'"):
        train("t.tsv")
    assert len(train("t.tsv", "column 1").rows) == 1200


COINS = np.random.default_rng(0).choice(["yes", "no"], 80)


def as_csv(**columns):
    return pd.DataFrame(columns).assign(label=COINS).to_csv(index=False)


def test_lists_of_answers_do_not_turn_thousands_into_decimals(write, train, new):
    rents = [f"{700 + 23 * i:,}" for i in range(80)]
    with pytest.raises(InputError, match="--decimal"):
        train(write("a.csv", as_csv(picks=np.resize(["1,2", "1", "2,3"], 80), rent=rents)))
    doses = [f"{1.137 + i / 100:.3f}" for i in range(80)]
    few = as_csv(picks=np.resize(["1,2", "1", "2,3"], 80), dose=doses)
    with pytest.raises(InputError, match="--decimal"):
        train(write("a.csv", few))
    picks = np.resize(["1,2", "1,2,3", "2", "2,4"], 80)
    data = train(write("a.csv", as_csv(x=np.arange(80) % 7 / 8, picks=picks, rent=rents)))
    rows = new(write("b.csv", 'x,picks,rent\n1,"1,2","1,200"\n0,"2,4",950\n'), data).rows
    assert rows.rent.tolist() == [1200, 950]


def test_a_double_spaced_file_keeps_its_header_and_first_row(write, train):
    table = pd.DataFrame({"age": [None, *np.arange(79) % 40], "town": "York", "label": COINS})
    data = train(write("a.csv", table.to_csv(lineterminator="\n\n")))
    assert len(data.rows) == 80 and "age" in data.rows


def test_tick_boxes_that_hold_their_columns_names_are_data(write, train, new):
    ticks = {name: np.where(np.arange(80) % k, name, "") for k, name in enumerate("ABC", 2)}
    data = train(write("a.csv", as_csv(**ticks)))
    assert list(data.rows) == ["A", "B", "C"] and len(data.rows) == 80
    assert not new(write("b.csv", "A,B,C\nA,,C\n,B,\nA,B,C\n"), data).said.count("header again")


def test_a_total_beside_other_words_is_a_value(write, train, new):
    loss = np.resize(["Total", "Partial"], 80)
    data = train(write("a.csv", as_csv(loss=loss, town=np.resize(["Ely", "York", "Rye"], 80))))
    rows = "loss,town\nPartial,York\nPartial,Ely\nTotal,York\n"
    assert "totals" not in new(write("b.csv", rows), data).said


def test_rows_of_small_numbers_are_no_header_of_default_names(write, train, new):
    table = pd.DataFrame(np.random.default_rng(0).integers(0, 3, (80, 3)))
    data = train(write("a.csv", table.assign(label=COINS).to_csv(index=False)))
    assert new(write("b.csv", table.to_csv(index=False)), data).rows.notna().all(axis=None)


def test_a_models_inputs_settle_the_shape_of_new_data(write, train, new):
    table = pd.DataFrame(np.random.default_rng(0).random((80, 5)).round(2), columns=list("vwxyz"))
    table.index = [f"c{i}" for i in range(80)]
    data = train(table.assign(label=COINS))
    assert new(write("b.json", table[:3].to_json()), data).rows.shape == (3, 5)
    bare = train(write("a.csv", table.assign(label=COINS).to_csv(header=False, index=False)))
    assert new(write("b.csv", "0.1,0.2,0.3,0.4,\n"), bare).rows.isna().sum().sum() == 1
    nested = train([{"user": {"age": i % 9}, "v": [i, 0.5], "label": COINS[i]} for i in range(80)])
    assert new({"user": {"age": 3}, "v": [2, 0.5]}, nested).rows.to_numpy().tolist() == [
        [3, 2, 0.5]
    ]


def test_a_weekday_before_a_date_does_not_hide_its_order(train):
    days = pd.date_range("2024-01-01", periods=80)
    rows = train(pd.DataFrame({"day": days.strftime("%a %d/%m/%Y"), "label": COINS})).rows
    assert rows.day.tolist() == [day.timestamp() for day in days]
