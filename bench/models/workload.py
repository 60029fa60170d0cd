"""The prompts and answers of a run of event ticks, in the bundled pack's words and as long as real ones."""

import random
from dataclasses import dataclass
from typing import Any

from .checkpoints import PACK

# In tokens, as counted on RoboMME's episodes. The writer's prompt has five frames.
WRITER_PROMPT, REPEATED = 1470, 724
FRAMES, FRAME_SIDE, FRAME_TOKENS = 5, 256, 66
# What the chat template adds, before the user's text and after it.
OPENING, CLOSING = 8, 9
LINE = "completed: pick up the red cube at <102, 147> for the first time"
SUBGOAL = "pick up the green cube at <118, 163> for the second time"
CLASSES = ["red cube", "green cube", "blue cube", "container", "button", "target", "gripper", "arm"]
DETECTIONS_TOKENS, FIRST_LINES = 56, 8


@dataclass
class Workload:
    tokenizer: Any
    rng: random.Random

    def count(self, text: str) -> int:
        return len(self.tokenizer.encode(text, add_special_tokens=False))

    def cut(self, text: str, tokens: int) -> str:
        """It ends with a line's end."""
        return str(self.tokenizer.decode(self.tokenizer.encode(text, add_special_tokens=False)[: tokens - 1])) + "\n"

    def objects(self, count: int) -> list[str]:
        return [f"{self.rng.choice(CLASSES)} at {self.point()}" for _ in range(count)]

    def point(self) -> str:
        return f"<{self.rng.randrange(40, 220)}, {self.rng.randrange(40, 220)}>"

    def lines(self, count: int) -> list[str]:
        return [f"completed: pick up the {it} for the first time\n" for it in self.objects(count)]

    def system(self) -> str:
        """Both agents' list the pack's sentences."""
        rows = (PACK / "pack.yaml").read_text().splitlines()
        sentences = [row.split("text: ")[1] for row in rows if " text: " in row]
        return self.cut("\n".join(sentences * 4), REPEATED - OPENING + 1).strip()

    def ticks(self, drafted: list[bool]) -> list[dict[str, Any]]:
        """The bank gains a line on each, so the writer's prompts share no more than their system turn."""
        bank, ticks = self.lines(FIRST_LINES), []
        start_tokens = WRITER_PROMPT - REPEATED - CLOSING - FRAMES * (FRAME_TOKENS + DETECTIONS_TOKENS)
        for is_drafted in drafted:
            bank += self.lines(1)
            ticks.append(
                {
                    "is_drafted": is_drafted,
                    "writer_start": self.cut("".join(reversed(bank)), start_tokens),
                    "frame_texts": [self.cut(" ".join(self.objects(12)), DETECTIONS_TOKENS) for _ in range(FRAMES)],
                    "reasoner_start": "The memory:\n" + "".join(bank),
                    "reasoner_end": "\nPhase: execution",
                }
            )
        return ticks
