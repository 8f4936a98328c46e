"""Starts a server, plays an episode of each environment over gRPC, and replays both from their records."""

import sys
import tempfile
import textwrap

import zerogym


def show(label: str, text: str) -> None:
    print(f"  {label:<7}{textwrap.indent(text, ' ' * 9).lstrip()}")


def play(client: zerogym.Client, episode: zerogym.Episode, actions: list[zerogym.Action]) -> bool:
    """Prints an episode step by step, and says whether it was solved and its replay agreed."""
    print(f"\n{episode.spec['env']}, seed {episode.seed}")
    show("task", episode.prompt)
    for action in actions:
        outcome = episode.step(action)
        show("action", str(action))
        show("reply", outcome.prompt)
        show("reward", f"{outcome.reward:+.3f} {outcome.reward_parts}")
    confirmed = client.replay(episode.record())["confirmed"]
    show("return", f"{episode.total_reward:.3f}, and the replay {'agrees' if confirmed else 'DIFFERS'}")
    return episode.outcome.solved and confirmed


def main() -> None:
    with tempfile.TemporaryDirectory() as data, zerogym.launch(data=data) as client:
        print(f"zerogym is serving gRPC at {client.addresses[0]}")

        # An action is a typed dict, or a model's whole completion.
        task = {"question": "A crate holds 48 boxes of 365 nails. How many nails?", "expected": "17520"}
        call = {"type": "use_tool", "tool": "calculator", "input": "48 * 365"}
        passed = [play(client, client.env("selfevo", task=task).reset(0), [call, r"\boxed{17520}"])]

        # Any input that gives the output is right, since the server runs the program.
        task = {"program": "def f(words):\n    return '-'.join(sorted(words))", "input": "['gym', 'zero']"}
        answer = {"type": "solve", "answer": "['zero', 'gym']"}
        passed.append(play(client, client.env("azr", mode="abduction", task=task).reset(0), [answer]))

        # With no task given, the seed makes one, and the same seed makes it again.
        print("\nGenerated tasks")
        for name in ("selfevo", "azr"):
            episode, twin, other = client.env(name).reset_many([7, 7, 8])
            passed.append(episode.prompt == twin.prompt != other.prompt)
            episode.step("<answer>42</answer>")
            passed.append(client.replay(episode.record())["confirmed"])
            print(f"  {name}, seed 7: a blind guess earns {episode.total_reward:+.3f}")
    if not all(passed):
        sys.exit("The demo failed: an episode was not solved, or did not replay.")
    print("\nEvery episode replayed from its seed and actions.")


if __name__ == "__main__":
    main()
