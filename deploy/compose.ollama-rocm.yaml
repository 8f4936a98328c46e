# Ollama on an AMD GPU through ROCm, reachable from this machine only. See docs/reference/models.md.
# The image has no Vulkan: for a card that ROCm lacks, change it to ollama/ollama.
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
      # Each parallel request takes the memory of one more context. zerogym reads the same variable.
      OLLAMA_NUM_PARALLEL: ${OLLAMA_NUM_PARALLEL:-1}
      # These pass through only when your shell sets them.
      HSA_OVERRIDE_GFX_VERSION:
      OLLAMA_IGPU_ENABLE:
      ROCR_VISIBLE_DEVICES:
    restart: unless-stopped
volumes:
  models:
