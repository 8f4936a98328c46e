.PHONY: bench improve selfplay doctor test-ollama

# Shells export ENV for their own start-up file, so only make's command line may set it.
ENV =
# flag(--name,VARIABLE) gives the flag and its quoted value when the variable is set.
flag = $(if $($2),$1 '$(subst ','\'',$($2))')

bench: build ## Benchmark the baselines, or a model (MODEL=qwen3:8b ENV= EPISODES= RUNS= ARGS=)
	$(ZEROGYM) bench $(strip $(call flag,--model,MODEL) $(call flag,--env,ENV) $(call flag,--episodes,EPISODES) $(call flag,--runs,RUNS) $(ARGS))

improve: build ## Let a model improve its own instructions (MODEL= ENV= ROUNDS= RUNS= EDIT= ARGS=)
	$(ZEROGYM) improve $(strip $(call flag,--model,MODEL) $(call flag,--env,ENV) $(call flag,--rounds,ROUNDS) $(call flag,--runs,RUNS) $(call flag,--edit,EDIT) $(ARGS))

selfplay: build ## Watch Absolute Zero self-play (MODEL= ITERATIONS= TASKS= ARGS=)
	$(ZEROGYM) selfplay $(strip $(call flag,--model,MODEL) $(call flag,--iterations,ITERATIONS) $(call flag,--tasks,TASKS) $(ARGS))

doctor: build ## Check Python, the sandbox, Ollama and the GPU (MODEL= ARGS=)
	$(ZEROGYM) doctor $(strip $(call flag,--model,MODEL) $(ARGS))

test-ollama: build ## Test the agents against a real Ollama server and a small model
	PYTHON='$(PYTHON)' test/agents/ollama/install.sh HuggingFaceTB/SmolLM2-135M-Instruct
	SUITE=ollama $(BIN)/vitest run
