"""Long completions, as a thinking model writes them."""

import json
import random
from pathlib import Path

COMPLETION_CHARACTERS = 30_000


class Thoughts:
    """Joins Qwen's worked solutions. Every other thought has one `≈`, which doubles its size in Node."""

    def __init__(self, data: Path) -> None:
        lines = (data / "math" / "qwen-verdicts.jsonl").read_text(encoding="utf-8").split("\n")
        solutions = [json.loads(line)["completion"] for line in lines if line.strip()]
        self._solutions = [text for text in solutions if text.isascii()]
        self._draw = random.Random(0)
        self._count = 0

    def before(self, reply: str, characters: int = COMPLETION_CHARACTERS) -> str:
        thought = ""
        while len(thought) < characters:
            thought += f"{self._draw.choice(self._solutions)}\n\n"
        self._count += 1
        middle, sign = characters // 2, "≈" if self._count % 2 else "="
        return f"<think>{thought[:middle]} {sign} {thought[middle:characters]}</think>\n{reply}"
