.PHONY: stubs demo conformance soak test-cluster

stubs: venv ## Generate the Python stubs again, after a change to the proto
	$(PY) clients/python/scripts/generate_stubs.py

demo: build venv ## Play both environments from Python over gRPC, and replay them
	$(PY) examples/demo.py

conformance: build venv ## Compare verdicts with public data sets: DATA=folder
	$(PY) test/conformance-data/conformance.py $(DATA)

EPISODES ?= 100000
soak: build venv ## Play episodes while workers, connections and the server die: EPISODES=3000 is short
	PYTHONPATH=clients/python/tests $(PY) test/soak/soak.py $(EPISODES)

.venv-cluster/installed: clients/python/pyproject.toml
	$(PYTHON) -m venv .venv-cluster
	.venv-cluster/bin/pip install --quiet --editable "clients/python[ray]" "ray==2.61.0"
	touch $@

test-cluster: build .venv-cluster/installed ## Kill replicas on a two-node Ray cluster with PostgreSQL
	PYTHONPATH=clients/python/tests test/store/postgres.sh .venv-cluster/bin/python test/cluster/cluster.py
