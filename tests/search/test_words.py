import pytest
from hypothesis import given
from hypothesis import strategies as st

from classbook.search.text.words import readable_words, terms, tokens, units, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("किताब", ["किताब"]),
        ("Straße STRASSE", ["strasse", "strasse"]),
        ("plan b", ["plan", "b"]),
        ("İSTANBUL", ["istanbul"]),
        ("cafe\u0301 café", ["café", "café"]),
        ("pay\xadment", ["payment"]),
        ("جمـــيل", ["جميل"]),
        ("great👍🏽👍 ❤️❤", ["great", "👍", "👍", "❤", "❤"]),
        ("🇩🇪🇫🇷 👨‍👩‍👧", ["🇩🇪", "🇫🇷", "👨‍👩‍👧"]),
        ("很好吃", ["很", "好", "吃", "很好", "好吃"]),
        ("好。吃", ["好", "吃"]),
        ("买iPhone了", ["买", "iphone", "了"]),
        ("ดีมาก", ["ดี", "มา", "ก", "ดีมา", "มาก"]),
        ("ｶｰﾄﾞ", ["カ", "ー", "ド", "カー", "ード"]),
    ],
)
def test_tokens(text, expected):
    assert tokens(text) == expected


@given(st.text(st.characters(max_codepoint=127)), st.booleans())
def test_the_short_cut_for_ascii_changes_nothing(text, signs):
    assert [*units(text, signs), "é"] == units(text + " é", signs)


def test_format_1_keeps_its_words():
    assert words("ดีมาก 好吃 👍 カード") == ["ดีมาก", "好", "吃", "カード"]


def test_terms_know_order_and_the_first_word():
    assert terms("Who is?") == ["who", "is", "^ who", "who is"]
    assert terms("") == []


def test_readable_words_are_whole_in_every_script():
    texts = ["น้ำอร่อยมาก", "饺子非常好吃 wow👍", "Straße, Straße", ""]
    expected = [["น้ำ", "อร่อย", "มาก"], ["饺子", "非常", "好吃", "wow", "👍"], ["straße"], []]
    assert readable_words(texts) == expected
