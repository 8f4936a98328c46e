#!/bin/sh
# Puts a CPU build of Ollama in .cache/ollama and the named Hugging Face models in .cache/weights.
# Usage, from the repository's root: test/agents/ollama/install.sh OWNER/MODEL...
set -eu

if [ ! -x .cache/ollama/bin/ollama ]; then
  if ! command -v micromamba >/dev/null; then
    echo "Fetching Ollama needs micromamba. Install it, or link your own ollama as .cache/ollama/bin/ollama." >&2
    exit 1
  fi
  micromamba create -q -y -p "$PWD/.cache/ollama" -c conda-forge 'ollama=0.24.0=cpu*'
fi

for model in "$@"; do
  folder=".cache/weights/${model#*/}"
  [ -f "$folder/.complete" ] && continue
  if [ ! -x .venv-hub/bin/hf ]; then
    "${PYTHON:-python3}" -m venv .venv-hub
    .venv-hub/bin/pip install -q --disable-pip-version-check 'huggingface_hub>=0.34'
  fi
  .venv-hub/bin/python - "$model" "$folder" <<'PYTHON'
import sys
from huggingface_hub import snapshot_download

snapshot_download(sys.argv[1], local_dir=sys.argv[2], allow_patterns=["*.safetensors", "*.json", "*.txt"])
PYTHON
  touch "$folder/.complete"
done
