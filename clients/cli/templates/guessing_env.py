"""A game of many turns to start from. Change the prompt, the tools and the rewards."""

from random import Random

import zerogym


@zerogym.tool(cost=1)
def midpoint(low: int, high: int) -> int:
    """Gives the whole number halfway between two others."""
    return (low + high) // 2


class GuessingEnv(zerogym.Environment):
    """Find a hidden number from hints."""

    name, version = "guessing", 1
    tools = (midpoint,)

    def reset(self, random: Random, top: int = 100, turns: int = 7) -> str:
        """`top` and `turns` are the options. Draw only from `random`, so that an episode replays."""
        self.secret = random.randint(1, top)
        self.turns_left = turns
        return f"Find my number from 1 to {top} in {turns} guesses. Write each as <answer>50</answer>."

    def step(self, text: str) -> zerogym.Step:
        """`text` is the model's whole completion. Whatever it holds is a step, never an exception."""
        self.turns_left -= 1
        try:
            guess = int(zerogym.find_answer(text) or "")
        except ValueError:
            return zerogym.Step("Write one whole number in <answer> tags.", done=self.turns_left <= 0)
        if guess == self.secret:
            return zerogym.Step("Right.", reward=1, done=True)
        return zerogym.Step("Higher." if guess < self.secret else "Lower.", done=self.turns_left <= 0)
