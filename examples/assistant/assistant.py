"""A small assistant that many people share, and that remembers each of them apart.

    python examples/assistant/assistant.py ann

It works in this process, or on the server at ASSISTANT_URL with the service key in ASSISTANT_KEY.
"""

import os
import sys
from collections.abc import Callable
from uuid import uuid4

from remember import Remember

NOT_ITS_OWN_WORDS = {"path": ["role"], "operator": "NotEqual", "valueText": "assistant"}

Model = Callable[[str, str], str]
"""From what is remembered, and what the user said, to the reply. Call your LLM in one."""


def parrot(remembered: str, said: str) -> str:
    return f"That reminds me of:\n{remembered}" if remembered else "I will remember that."


class Assistant:
    def __init__(self, memory: Remember, model: Model = parrot) -> None:
        self.memory, self.model = memory, model

    def reply(self, user_id: str, chat_id: str, said: str) -> str:
        """`user_id` must come from your own sign-in: a service key acts for whoever it names."""
        user = self.memory.user(user_id)
        answer = self.model(user.prompt(said, max_tokens=300, where=NOT_ITS_OWN_WORDS), said)
        user.add_messages(chat_id, [{"role": "user", "content": said}, {"role": "assistant", "content": answer}])
        return answer

    def forget_chat(self, user_id: str, chat_id: str) -> int:
        chat = {"path": ["conversation_id"], "operator": "Equal", "valueText": chat_id}
        return self.memory.user(user_id).purge_many(where=chat)

    def close_account(self, user_id: str) -> None:
        self.memory.erase_user(user_id)


def main(user_id: str = "me") -> None:
    with Remember(os.environ.get("ASSISTANT_URL"), os.environ.get("ASSISTANT_KEY")) as memory:
        assistant, chat_id = Assistant(memory), str(uuid4())
        print("Say something, or /forget to remove this chat for good. End with Ctrl-D.")
        for said in filter(None, map(str.strip, sys.stdin)):
            if said == "/forget":
                print(f"Forgot {assistant.forget_chat(user_id, chat_id)} messages.")
            else:
                print(assistant.reply(user_id, chat_id, said))


if __name__ == "__main__":
    main(*sys.argv[1:])
