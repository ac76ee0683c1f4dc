"""The stores and questions that ranking is fitted and measured on."""

import csv
import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from uuid import NAMESPACE_OID, uuid5

from remember.model.base import Json

DATA = Path(__file__).parents[1] / "data"
UNANSWERABLE = 5  # LoCoMo's category of trick questions
GREETINGS = ("Morning!", "Hey", "Are you there?", "Quick update for you.")
ANSWERS = ("Thanks, I have made a note.", "All right.", "I hear you. What else is new?", "That is useful to know.")
PARTINGS = ("cheers", "Talk tomorrow", "Nothing else, thanks.", "Any thoughts?")


@dataclass(frozen=True)
class Asked:
    text: str
    evidence: frozenset[str]
    replaced: str | None = None
    """The id of an earlier statement that no longer holds."""
    rival: str | None = None
    """The id of a later statement that changes nothing."""


@dataclass(frozen=True)
class Sample:
    """One user's memories. The evidence should be among the first `cutoff` hits."""

    group: str
    rows: list[Json]
    questions: list[Asked]
    cutoff: int


def id_of(name: str) -> str:
    return str(uuid5(NAMESPACE_OID, name))


def table(name: str, half: str) -> list[dict[str, str]]:
    with (DATA / name).open(encoding="utf-8") as file:
        return [row for row in csv.DictReader(file, delimiter="\t") if half in ("", row["half"])]


def _turn(name: str, text: str, at: datetime, conversation: str, number: int) -> Json:
    context = {"conversation_id": conversation, "turn_number": number}
    return {"id": id_of(name), "content": text, "created_at": at.isoformat(), "context": context}


def conversations(file: Path) -> list[Sample]:
    """From a file in LoCoMo's format: a memory for each turn, written `speaker: text`."""
    samples = []
    for given in json.loads(file.read_text(encoding="utf-8")):
        talk, rows = given["conversation"], []
        for session in filter(re.compile(r"session_\d+").fullmatch, talk):
            began = datetime.strptime(talk[f"{session}_date_time"], "%I:%M %p on %d %B, %Y")
            for number, turn in enumerate(talk[session], 1):
                text = f"{turn['speaker']}: {turn['text']}"
                text += f" [photo: {caption}]" if (caption := turn.get("blip_caption")) else ""
                at = datetime.fromisoformat(turn["time"]) if turn.get("time") else began
                rows.append(_turn(turn["dia_id"], text, at, session, number))
        known, questions = {row["id"] for row in rows}, []
        for each in given["qa"]:
            cited = re.findall(r"D:?0*(\d+):0*(\d+)", " ".join(each["evidence"]))
            evidence = frozenset(id_of(f"D{session}:{turn}") for session, turn in cited) & known
            if evidence and each["category"] != UNANSWERABLE:
                questions.append(Asked(each["question"], evidence))
        samples.append(Sample(file.stem, rows, questions, 10))
    return samples


def facts(half: str) -> Sample:
    rows = [{"id": id_of(each["fact"]), "content": each["fact"]} for each in table("standalone_facts.tsv", "")]
    asked = [Asked(each["question"], frozenset([id_of(each["fact"])])) for each in table("standalone_facts.tsv", half)]
    return Sample("facts", rows, asked, 1)


def changing_facts(pairs: list[dict[str, str]], in_chats: bool) -> Sample:
    """Each pair is an earlier and a later statement: by themselves, or each in a short chat of its own."""
    random, now, rows, questions = Random(0), datetime.now(UTC), [], []
    for pair in pairs:
        for text, days in ((pair["earlier"], random.uniform(100, 700)), (pair["later"], random.uniform(1, 100))):
            at = now - timedelta(days)
            if in_chats:
                chat = [random.choice(GREETINGS), text, random.choice(ANSWERS), random.choice(PARTINGS)]
                names = [said if said == text else f"{text} {said}" for said in chat]
                rows += [_turn(names[place], said, at, id_of(text), place + 1) for place, said in enumerate(chat)]
            else:
                rows.append({"id": id_of(text), "content": text, "created_at": at.isoformat()})
        earlier, later = id_of(pair["earlier"]), id_of(pair["later"])
        if pair["holds"] == "later":
            questions.append(Asked(pair["question"], frozenset([later]), replaced=earlier))
        else:
            questions.append(Asked(pair["question"], frozenset([earlier]), rival=later))
    return Sample("chats" if in_chats else "statements", rows, questions, 3)
