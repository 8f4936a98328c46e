# Ollama on an AMD GPU through ROCm, reachable from this machine only. See docs/amd.md.
# This file has not been run on an AMD card.
name: zerogym-ollama
services:
  ollama:
    image: ollama/ollama:rocm
    devices:
      - /dev/kfd
      - /dev/dri
    ports:
      - "127.0.0.1:${OLLAMA_PORT:-11434}:11434"
    volumes:
      - models:/root/.ollama
    environment:
      OLLAMA_NO_CLOUD: "1"
      # Each parallel request takes the memory of one more context. Match it with --concurrency.
      OLLAMA_NUM_PARALLEL: ${OLLAMA_NUM_PARALLEL:-2}
      # These pass through only when your shell sets them.
      HSA_OVERRIDE_GFX_VERSION:
      ROCR_VISIBLE_DEVICES:
    restart: unless-stopped
volumes:
  models:
