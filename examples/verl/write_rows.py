"""Writes the Parquet files that zerogym.yaml trains on. It needs a running `zerogym serve`."""

import sys

import zerogym
from zerogym.verl import write_parquet

count = int(sys.argv[1]) if len(sys.argv) > 1 else 20_000
env = zerogym.connect().env("selfevo", difficulty="medium")
write_parquet(env, "runs/verl/train.parquet", count)
held_out = env.with_options(split="test").with_labels(run="verl-selfevo/eval")
write_parquet(held_out, "runs/verl/test.parquet", min(count, 200))
