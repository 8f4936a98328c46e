import runpy
from pathlib import Path

import grpc

from zerogym.v1 import gym_pb2, gym_pb2_grpc

PACKAGE = Path(__file__).parents[1]


def test_the_shipped_stubs_match_the_proto(tmp_path):
    runpy.run_path(PACKAGE / "scripts/generate_stubs.py")["generate"](tmp_path)
    made = {path.name: path.read_text() for path in (tmp_path / "zerogym/v1").iterdir()}
    shipped = {path.name: path.read_text() for path in (PACKAGE / "src/zerogym/v1").glob("gym_pb2*")}
    assert made == shipped, "run `make stubs`"


def test_the_stubs_do_not_refuse_older_runtimes():
    text = "".join(Path(module.__file__).read_text() for module in (gym_pb2, gym_pb2_grpc))
    for newer in ("runtime_version", "GRPC_GENERATED_VERSION", "registered_method"):
        assert newer not in text


def test_raw_stubs_see_the_episode_that_the_client_sees(client):
    with grpc.insecure_channel(client.addresses[0], [("grpc.enable_http_proxy", 0)]) as channel:
        reply = gym_pb2_grpc.GymStub(channel).Reset(gym_pb2.ResetRequest(env="selfevo", seed=0))
    assert reply.outcome.prompt == client.env("selfevo").reset(0).prompt
