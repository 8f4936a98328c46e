.PHONY: stubs demo conformance soak test-cluster

stubs: venv ## Generate the Python stubs again, after a change to the proto
	$(PY) clients/python/scripts/generate_stubs.py

demo: build venv ## Play both environments from Python over gRPC, and replay them
	$(PY) examples/demo.py
