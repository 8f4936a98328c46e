#!/bin/sh
# Plays an episode with grpcurl, which learns the calls by reflection: examples/grpcurl.sh [HOST:PORT]
set -eu
address=${1:-127.0.0.1:50051}
id=grpcurl-$$

call() {
  grpcurl -plaintext -d "$2" "$address" "zerogym.v1.Gym/$1"
}

grpcurl -plaintext "$address" list zerogym.v1.Gym
call Reset '{"env": "selfevo", "seed": 0, "episode_id": "'$id'",
  "options_json": "{\"task\": {\"question\": \"What is 17 * 23?\", \"expected\": \"391\"}}"}'
call Step '{"episode_id": "'$id'", "text": "<answer>391</answer>"}'
call Close '{"episode_id": "'$id'"}'
