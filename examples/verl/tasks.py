"""What zerogym.yaml trains on. Run it once, with a server running, to write the rows for validation."""

import sys

import zerogym
from zerogym.verl import write_parquet


def curriculum(client: zerogym.Client) -> zerogym.Curriculum:
    return zerogym.Curriculum(client.env("selfevo"))


if __name__ == "__main__":
    env = zerogym.connect().env("selfevo", difficulty="medium", split="test")
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    write_parquet(env.with_labels(run="verl-selfevo/eval"), "runs/verl/test.parquet", count)
