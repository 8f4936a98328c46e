"""Plays through the calls of the first release, and prints a digest. Usage: use_server.py COMMAND...

Whichever client is installed and whichever server the command starts, the digest is the same.
"""

import hashlib
import json
import sys
import tempfile

import zerogym

CALL = {"type": "use_tool", "tool": "calculator", "input": "6 * 7"}

with tempfile.TemporaryDirectory() as data, zerogym.launch(command=sys.argv[1:], data=data) as client:
    env = client.env("selfevo", task={"question": "What is 6 times 7?", "expected": "42"})
    episodes = env.reset_many(range(300))
    client.step_many(episodes, [CALL] * 300)
    client.step_many(episodes, [f"<answer>{41 + seed % 2}</answer>" for seed in range(300)])
    client.close_many(episodes)
    outcomes = [outcome for episode in episodes for outcome in episode.outcomes]
    outcomes += client.env("selfevo").grade(range(300), ["<answer>12</answer>"] * 300)
    for rollout in env.rollout(lambda chats: ["<answer>42</answer>"] * len(chats), range(20), group_size=4):
        outcomes += rollout.outcomes
    assert sum(episode.done for episode in episodes) == 150
    assert client.replay(client.record(episodes[1].id))["confirmed"]
    shown = [[outcome.prompt, outcome.reward, outcome.reward_parts, outcome.done] for outcome in outcomes]
    print(len(shown), hashlib.sha256(json.dumps(shown).encode()).hexdigest())
