PYTHON ?= python3
BIN := node_modules/.bin
PY := .venv/bin/python
ZEROGYM := node dist/clients/cli/main.js

.DEFAULT_GOAL := help
.PHONY: help build venv serve test lint format clean bench-server test-install

help: ## List the targets
	@awk -F ':.*## ' '/^##@/ { printf "\n%s\n", substr($$0, 5) } /^[a-z-]+:.*## / { printf "  %-15s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

node_modules/.installed: package-lock.json
	npm ci --ignore-scripts
	@touch $@

.venv/.installed: clients/python/pyproject.toml
	$(PYTHON) -m venv .venv
	$(PY) -m pip install --quiet --editable 'clients/python[dev,gymnasium]'
	@touch $@

venv: .venv/.installed

build: node_modules/.installed ## Build the server, the command line and the page
	$(BIN)/tsc
	node clients/web/build.mjs

serve: build ## Serve on http://localhost:7860 and gRPC port 50051 (MODEL= ARGS=)
	$(ZEROGYM) serve $(call flag,--model,MODEL) $(ARGS)

-include make/*.mk
