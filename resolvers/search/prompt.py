"""The best memories that fit a token budget, as text for a prompt."""

from collections.abc import Iterable

from ...model.rows import Row

MIN_EXCERPT_TOKENS = 24


def estimated_tokens(text: str) -> int:
    """Tokenizers differ, so this errs high: three letters or spaces to a token, and one for any other byte."""
    data = text.encode()
    others = len(data.translate(None, b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ "))
    return others + (len(data) - others + 2) // 3


def _line(row: Row) -> str:
    # On one line, so that no memory can pass for two.
    text = f"{row['title']}: {row['content']}" if row.get("title") else row["content"]
    return f"- [{row['created_at'][:10]}] {' '.join(text.split())}\n"


def _excerpt(line: str, budget: int) -> str:
    line = line[: 3 * budget]
    while estimated_tokens(excerpt := f"{line.rstrip()}…\n") > budget:
        line = line[: len(line) * 9 // 10]
    return excerpt


def prompt_text(rows: Iterable[Row], budget: int) -> str:
    """A dated line for each memory that fits, best first. Only the best one is cut short rather than passed over."""
    lines: list[str] = []
    for line in map(_line, rows):
        if not lines and MIN_EXCERPT_TOKENS <= budget < estimated_tokens(line):
            line = _excerpt(line, budget)
        if (cost := estimated_tokens(line)) <= budget:
            lines.append(line)
            budget -= cost
    return "".join(lines)
