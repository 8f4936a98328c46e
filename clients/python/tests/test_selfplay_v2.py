import itertools

import zerogym

FENCE = "`" * 3


def test_azr_v2_commits_one_of_the_renamed_proposals_and_then_solves_it_first(client):
    names = (f"v{number}" for number in itertools.count())

    def proposal(name):
        program = f"def f({name}):\n    return {name} * 3"
        return f"<answer>{FENCE}python\n{program}\n{FENCE}\n{FENCE}input\n14\n{FENCE}</answer>"

    def generate(prompts):
        return [proposal(next(names)) if p.purpose == "propose" else "<answer>42" for p in prompts]

    settings = {
        "env": "azr-v2",
        "buffer": "renamed",
        "tasks": 2,
        "seed_tasks": 0,
        "labels": {"run": "renamed"},
    }
    run = zerogym.SelfPlay(client, generate, **settings)
    first, second = run.iterate(), run.iterate()
    assert [(each.metrics["duplicates"], each.metrics["buffer_size"]) for each in (first, second)] == [
        (2, 5),
        (4, 5),
    ]
    solved = [s for s in second.samples if (s.prompt.purpose, s.prompt.mode) == ("solve", "deduction")]
    assert [(s.prompt.observation["input"], s.reward) for s in solved] == [("14", 1), ("'Hello World'", -0.5)]
    labels = {"run": "renamed", "step": "2", "group": "solve/deduction"}
    assert len(list(client.records(None, labels=labels))) == 2
