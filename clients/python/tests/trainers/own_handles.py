"""A user's file of handles, as the adapters load it in a trainer's workers."""

import zerogym


def distance(city: str) -> int:
    """Gives the distance to a city, in km."""
    return {"Oslo": 412}[city]


def is_far(answer, row):
    if answer == "boom":
        raise RuntimeError("the judge is away")
    return float(answer == row["km"])


def trip(client):
    rows = [{"question": "How far is Oslo?", "km": "412"}]
    return client.env("selfevo-v2", tasks=rows, grader=is_far, tools=[distance])


def hard_sums(client):
    env = client.env("selfevo", family="arithmetic", level=20, max_submissions=1)
    return zerogym.Curriculum(env).with_labels(team="sums")
