"""Your own policy over gRPC: python examples/own_policy.py [HOST:PORT]"""

import random
import sys

import zerogym

ROWS = [{"question": f"What is {a} * {a + 6}?", "expected": a * (a + 6)} for a in range(11, 31)]
dice = random.Random(0)


def policy(conversations: list[list[dict[str, str]]]) -> list[str]:
    """Gives the next message of each conversation. Call your model here."""
    return [reply(messages) for messages in conversations]


def reply(messages: list[dict[str, str]]) -> str:
    """Stands in for a model that now and then guesses, and otherwise asks the calculator."""
    if len(messages) > 1 and "<tool_call>" in messages[-2]["content"]:
        return f"<answer>{messages[-1]['content'].split()[0]}</answer>"
    if dice.random() < 0.3:
        return "<answer>500</answer>"
    product = messages[0]["content"].partition("What is ")[2].partition("?")[0]
    return f'<tool_call>{{"name": "calculator", "arguments": {{"expression": "{product}"}}}}</tool_call>'


with zerogym.connect(sys.argv[1]) if len(sys.argv) > 1 else zerogym.launch() as client:
    env = client.env("selfevo", tasks=ROWS)
    rollouts = env.rollout(policy, seeds=range(8), group_size=4)
    print(rollouts)
    for message in rollouts[0].messages:
        print(f"{message['role']}: {message['content']}")
    print(env.evaluate(policy))
