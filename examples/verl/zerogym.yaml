# GRPO in verl on rows from write_rows.py. From the repository's root, with ZEROGYM_ADDRESS set:
#   python -m verl.trainer.main_ppo --config-path "$PWD/examples/verl" --config-name zerogym
hydra:
  searchpath: [pkg://verl.trainer.config]

defaults: [ppo_trainer, _self_]

data:
  train_files: runs/verl/train.parquet
  val_files: runs/verl/test.parquet
  train_batch_size: 128
  max_prompt_length: 2048
  max_response_length: 8192
  filter_overlong_prompts: true

algorithm:
  adv_estimator: grpo

actor_rollout_ref:
  model:
    path: Qwen/Qwen3-8B
  actor:
    ppo_mini_batch_size: 32
    use_dynamic_bsz: true
  rollout:
    name: vllm
    n: 8
    agent:
      agent_loop_config_path: examples/verl/agent_loops.yaml

reward:
  custom_reward_function:
    path: pkg://zerogym.verl
    name: compute_score
    # The agent loop reads these too.
    reward_kwargs:
      address: ${oc.env:ZEROGYM_ADDRESS,null}
      run: ${trainer.experiment_name}
      # FILE.py:FUNCTION, for rows with a grader or tools in Python.
      handles: null

trainer:
  project_name: zerogym
  experiment_name: verl-selfevo
  logger: [console]
