- name: zerogym
  _target_: zerogym.verl.agent_loop.ZerogymAgentLoop
