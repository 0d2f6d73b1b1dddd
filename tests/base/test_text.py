import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synthyard_base.errors import InputError
from synthyard_base.text.decoding import decode
from synthyard_base.text.sentences import LONGEST_SENTENCE, split_sentences
from synthyard_base.text.tables import read_rows
from synthyard_base.text.tokens import search_terms


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. J. R. Smith joined the U.S. Army in 1999.", "It paid $3.5 million."],
        ["He moved to the U.S.", "The rest stayed."],
        ["See Fig. 2 and Smith et al. (2020), e.g. Table 1.", "Is it clear?", "Yes!"],
        ['She said "Stop."', "He did.[3]", "Then it rained."],
        ['They made "Look Out!" (1937).', "It failed."],
        ["Am 3. Oktober kam z. B. Regen.", "Im 19. Jahrhundert nicht."],
        ["他来了。", "她说：“好。”", "然后走了！"],
        ["「行こう。」と彼は言った。", "雨だった。"],
        ["هل هذا صحيح؟", "نعم، هو صحيح.", "شكرا."],
        ["זה משפט ראשון.", "זה השני."],
        ["यह पहला वाक्य है।", "यह दूसरा है।"],
        ["Τι είναι αυτό;", "Ένα βιβλίο."],
        ["А. С. Пушкин родился в Москве.", "Он поэт."],
        ["กรุงเทพมหานครเป็นเมืองหลวงและนครที่มีประชากรมากที่สุดของประเทศไทย", "เมืองนี้ใหญ่มาก"],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in split_sentences(text)] == sentences


def test_layout_ends_a_sentence_but_wrapping_does_not():
    text = "# Pumps\nThey move\nWater uphill\n\n1. Open it\n2. Close it"
    found = [text[start:end] for start, end in split_sentences(text)]
    assert found == ["# Pumps", "They move\nWater uphill", "1. Open it", "2. Close it"]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.text('aB1 .!?\n"”()[]。ก؟|#-', max_size=60), st.sampled_from([1, 70]))
def test_sentences_are_bounded_and_lose_only_white_space(piece, times):
    text = piece * times
    spans = split_sentences(text)
    assert "".join("".join(text[a:b] for a, b in spans).split()) == "".join(text.split())
    assert all(0 < end - start <= LONGEST_SENTENCE for start, end in spans)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The Batteries' lives", "battery live"),
        ("Gödel’s CAFÉ", "godel cafe"),
        ("ﬁeld ＡＢＣ Straße", "field abc strasse"),
        ("1,200 ٣", "1200 3"),
        ("l'école İstanbul", "ecole istanbul"),
        ("книгами", "книга"),
        ("الْكِتَاب", "كتاب"),
        ("שָׁלוֹם", "שלום"),
    ],
)
def test_spellings_of_a_word_share_their_terms(one, other):
    assert search_terms(one) == search_terms(other) != []


@pytest.mark.parametrize(
    ("word", "holds_it", "lacks_it"),
    [
        ("首都", "北京是中国的首都", "上海是最大的城市"),
        ("タワー", "東京タワーは高い", "富士山は高い"),
        ("서울", "서울은 수도이다", "부산은 항구이다"),
        ("เมืองหลวง", "กรุงเทพเป็นเมืองหลวงของไทย", "ฉันชอบกินข้าว"),
        ("ירושלים", "הוא גר בירושלים", "הוא גר בחיפה"),
        ("GPU", "使用GPU训练", "使用CPU训练"),
    ],
)
def test_a_word_is_found_where_no_space_sets_it_apart(word, holds_it, lacks_it):
    terms = set(search_terms(word))
    assert terms and terms <= set(search_terms(holds_it))
    assert not terms & set(search_terms(lacks_it))


def test_stop_words_give_no_terms_but_their_english_lookalikes_do():
    assert search_terms("What is the") == search_terms("Wer ist der") == []
    assert search_terms("war son") == ["war", "son"]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        *((name, "Köln 北京\n") for name in ("utf-8-sig", "utf-16", "utf-32", "utf-16-be")),
        ("utf-16-le", "Привет мир"),
        ("cp1252", "Café"),
        ("cp1252", "It’s “fine” – 5 € at 25°C…"),
        ("cp1252", "item,price\nTea,£3\nScone,£12\n"),
        ("cp1252", "Rent (£): 950\nCafé latte costs €4\n"),
        ("cp1250", "Łódź leży w środkowej Polsce, pisze Ł. Żółć."),
        ("utf-16-le", "ティッシュは 300 円です。"),
        ("mac_roman", "Müller aß Käse im Café."),
        ("cp850", "Müller aß Käse im Café."),
        ("cp1250", "Zażółć gęślą jaźń, proszę pana."),
        ("cp1254", "İstanbul Türkiye'nin en büyük şehridir."),
        ("cp1251", "Москва является столицей России."),
        ("koi8_r", "Москва является столицей России и крупнейшим городом страны."),
        ("cp1253", "Η Αθήνα είναι η πρωτεύουσα της Ελλάδας και η μεγαλύτερη πόλη."),
        ("cp1256", "القاهرة هي عاصمة مصر وأكبر مدنها على ضفاف النيل."),
        ("gbk", "名称,数量\n苹果,3\n"),
        ("big5", "台北是台灣最大的城市，也是政治和文化的中心。"),
        ("shift_jis", "東京は日本の首都であり、最も人口の多い都市です。"),
        ("euc_jp", "東京は日本の首都です。"),
        ("euc_kr", "서울은 대한민국의 수도이다."),
    ],
)
def test_usual_encodings_give_the_text_back(encoding, text):
    assert decode(text.encode(encoding)) == text


def test_decoding_cleans_what_systems_add():
    assert decode("a\r\nb\rCafe\u0301\xa0\x1b[32mgreen\x1b[0m\0".encode()) == "a\nb\nCafé green"


def test_a_log_in_colour_is_text_and_late_utf8_is_seen():
    assert decode(b"\x1b[32mok\x1b[0m\n" * 50) == "ok\n" * 50
    assert decode(b"plain\n" * 50_000 + "Köln".encode()).endswith("Köln")


def test_one_stray_byte_does_not_spoil_utf8():
    assert decode("Köln, Zürich, ".encode() + b"caf\xe9") == "Köln, Zürich, caf\ufffd"


def test_binary_data_is_not_taken_for_text():
    with pytest.raises(InputError, match="binary"):
        decode(random.Random(1).randbytes(2000))


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("first_line", ["", "sep={0}\n"])
def test_any_separator_gives_the_same_rows(separator, first_line):
    text = first_line + 'name{0}note\n\nA{0}"1,5; two\nlines"\n{0}\nB{0} x \n'
    assert read_rows(text.format(separator)) == [
        (1, ["name", "note"]),
        (3, ["A", "1,5; two\nlines"]),
        (5, ["B", "x"]),
    ]


def test_a_decimal_comma_is_not_a_separator():
    assert read_rows("a;b\n1,5;2,5\n3,5;4,5")[1] == (2, ["1,5", "2,5"])


def test_an_unclosed_quote_names_its_row():
    with pytest.raises(InputError, match="Row 2 opens a quotation mark"):
        read_rows('a,b\n"one,2\nthree,4\n')
