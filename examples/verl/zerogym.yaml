# GRPO in verl on a curriculum. From the repository's root, with ZEROGYM_ADDRESS and any ZEROGYM_TOKEN set:
#   python examples/verl/tasks.py
#   python -m zerogym.verl --config-path "$PWD/examples/verl" --config-name zerogym
# On a cluster, every node must see this folder under the same path.
hydra:
  searchpath: [pkg://verl.trainer.config]

defaults: [ppo_trainer, _self_]

data:
  custom_cls:
    path: pkg://zerogym.verl.dataset
    name: ZerogymDataset
  # Or a file from write_parquet.
  train_files: curriculum
  val_files: ${root}/runs/verl/test.parquet
  dataloader_num_workers: 0
  train_batch_size: 128
  max_prompt_length: 8192
  max_response_length: 8192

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
      agent_loop_config_path: ${root}/examples/verl/agent_loops.yaml

reward:
  custom_reward_function:
    path: pkg://zerogym.verl
    name: compute_score
    # The dataset and the agent loop read these.
    reward_kwargs:
      handles: ${root}/examples/verl/tasks.py:curriculum
      # Tasks in the one epoch: 200 steps.
      n: 25600

trainer:
  project_name: zerogym
  experiment_name: verl-selfevo
  logger: [console]
  n_gpus_per_node: 8
  total_epochs: 1
  save_freq: 20
  test_freq: 20
  default_local_dir: ${root}/runs/verl/checkpoints

# A cluster's workers start in another folder. `python -m zerogym.verl` reads this before it reaches them.
root: ${oc.env:PWD}
