import pytest

from remember.model.terms import query_words, stored_terms


def finds(question, text, language="en"):
    return any(terms.intersection(stored_terms(text)) for terms in query_words(question, language).values())


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("Haus", "Wir haben zwei Häuser gesehen"),
        ("canciones", "Me gusta esta canción"),
        ("cheval", "Nous avons vu des chevaux"),
        ("informações", "Ela pediu uma informação"),
        ("книгу", "Купил новые книги"),
        ("Wo ist die Katze?", "Katzen impfen"),
        ("книга", "I bought the two книги that you liked"),
    ],
)
def test_another_form_of_a_word_is_found_in_any_language(question, text):
    assert finds(question, text)


def test_the_users_language_decides_where_no_text_gives_a_sign():
    assert finds("Katze", "Katzen impfen", "de")
    assert not finds("Katze", "Katzen impfen")


@pytest.mark.parametrize(("question", "text"), [("car", "Skin care"), ("care", "Red car"), ("pin", "I like the pine")])
def test_english_is_not_stemmed_as_another_language(question, text):
    assert not finds(question, text)


@pytest.mark.parametrize(
    ("question", "words"),
    [("Wo ist mein Hut?", ["hut"]), ("Где мой кот?", ["кот"]), ("son car seat", ["son", "car", "seat"])],
)
def test_a_question_loses_the_function_words_of_its_own_language_only(question, words):
    assert list(query_words(question)) == words
