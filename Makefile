PYTHON ?= python3
BIN := node_modules/.bin
PY := .venv/bin/python
ZEROGYM := node dist/clients/cli/main.js

build: ## Build the server and the command line
	$(BIN)/tsc
venv:

-include make/*.mk
