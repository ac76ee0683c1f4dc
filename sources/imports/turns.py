"""What the readers of assistants' conversations share."""

from dataclasses import dataclass

from .entry import Entry, Remark

NO_MESSAGES = Remark("Conversations that have no messages are left out.")
NO_TEXT = Remark("Messages that have no text are left out.")
UNSPOKEN = Remark("Hidden messages, reasoning, and the calls and answers of tools are left out.")
ATTACHMENTS = Remark("Pictures, sound and attached files are left out.")


@dataclass(frozen=True)
class Talk:
    client: str
    place: str
    id: str | None
    title: str | None

    def turn(self, id: str, number: int, role: str, text: str, time: str | None) -> Entry:
        context = {
            "conversation_id": self.id,
            "conversation_title": self.title,
            "turn_number": number,
            "participants": [{"role": role}],
            "source": {"type": "import", "client": self.client},
        }
        line = {"id": id, "content": text, "type": "conversation", "role": role, "created_at": time, "context": context}
        return Entry(f"{self.place}, turn {number}", line, is_divisible=True)
