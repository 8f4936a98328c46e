.PHONY: test-trainers

TRAINERS := .venv-trainers
GRPCURL := .cache/grpcurl

$(TRAINERS)/.installed: clients/python/pyproject.toml
	$(PYTHON) -m venv $(TRAINERS)
	$(TRAINERS)/bin/pip install --quiet uv
	$(TRAINERS)/bin/uv pip install --quiet --python $(TRAINERS)/bin/python \
		--editable "clients/python[gymnasium,trl]" torch openenv jsonschema pytest
	touch $@

test-trainers: build $(TRAINERS)/.installed ## Run OpenEnv's checks, real GRPO steps and the examples (installs PyTorch)
	@if ! command -v grpcurl >/dev/null && [ ! -x $(GRPCURL)/bin/grpcurl ] && command -v micromamba >/dev/null; then \
		micromamba create --quiet --yes --prefix "$(CURDIR)/$(GRPCURL)" --channel conda-forge grpcurl; fi
	PATH="$$PATH:$(CURDIR)/$(GRPCURL)/bin" $(TRAINERS)/bin/python -m pytest -rs \
		clients/python/tests/trainers clients/python/tests/test_gymnasium.py
