from datetime import date

import pytest

from remember.resolvers.search.dates import days_named
from remember.resolvers.search.foreign_dates import dates_in_english

TODAY = date(2024, 5, 8)
SAID = {
    "yesterday": (
        "Was aß ich gestern?",
        "¿Qué comí ayer?",
        "Qu'ai-je fait hier ?",
        "O que fiz ontem?",
        "Что было вчера?",
    ),
    "last week": (
        "in der letzten Woche",
        "la semana pasada",
        "la semaine dernière",
        "na semana passada",
        "на прошлой неделе",
    ),
    "7 May 2023": (
        "Wo war ich am 7. Mai 2023?",
        "el 7 de mayo de 2023",
        "le 7 mai 2023",
        "em 7 de maio de 2023",
        "7 мая 2023 года",
    ),
    "two weeks ago": (
        "vor zwei Wochen",
        "hace dos semanas",
        "il y a deux semaines",
        "há duas semanas",
        "две недели назад",
    ),
    "in March": ("im März", "en marzo", "en mars", "em março", "в марте"),
    "last Monday": (
        "Wer kam am letzten Montag?",
        "el lunes pasado",
        "le lundi dernier",
        "na segunda-feira passada",
        "в прошлый понедельник",
    ),
    "no date": (
        "jeden Morgen ist es hier kalt",
        "el mar por la mañana",
        "les sept chats",
        "com o Marco",
        "Марта пришла",
    ),
}


@pytest.mark.parametrize("english", SAID)
def test_a_date_means_the_same_in_each_language(english):
    for language, text in zip(("de", "es", "fr", "pt", "ru"), SAID[english], strict=True):
        for usual in (language, "en"):
            assert days_named(dates_in_english(text, usual), TODAY) == days_named(english, TODAY), (text, usual)


async def test_a_question_follows_the_users_language(ann):
    await ann.prefer("display.language", "de-AT")
    days = {"Katzen impfen": "2024-04-10", "Katzen baden": "2024-01-10", "Cats": "2024-04-10"}
    await ann.load(*({"content": text, "created_at": f"{day}T12:00:00Z"} for text, day in days.items()))
    query = (
        '{ searchMemories(query: "Katze letzten Monat" alpha: 0 as_of: "2024-05-08") { hits { memory { content } } } }'
    )
    assert [hit["memory"]["content"] for hit in (await ann.one(query))["hits"]] == ["Katzen impfen", "Katzen baden"]
