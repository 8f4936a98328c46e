"""Plays an episode with the generated stubs alone: python examples/raw_stubs.py [HOST:PORT]"""

import json
import sys

import grpc

from zerogym.v1 import gym_pb2, gym_pb2_grpc

with grpc.insecure_channel(sys.argv[1] if len(sys.argv) > 1 else "127.0.0.1:50051") as channel:
    gym = gym_pb2_grpc.GymStub(channel)
    options = {"task": {"question": "What is 17 * 23?", "expected": "391"}}
    start = gym.Reset(gym_pb2.ResetRequest(env="selfevo", seed=0, options_json=json.dumps(options)))
    print(start.outcome.prompt)

    call = {"type": "use_tool", "tool": "calculator", "input": "17 * 23"}
    used = gym.Step(gym_pb2.StepRequest(episode_id=start.episode_id, action_json=json.dumps(call))).outcome
    print(used.prompt)

    last = gym.Step(gym_pb2.StepRequest(episode_id=start.episode_id, text="<answer>391</answer>")).outcome
    print(f"score {last.score}, return {used.reward + last.reward:.3f}")
    gym.Close(gym_pb2.CloseRequest(episode_id=start.episode_id))
