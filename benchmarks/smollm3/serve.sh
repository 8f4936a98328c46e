#!/bin/sh
# Serves the model of prepare.sh at http://127.0.0.1:8080/v1, as smollm3. Arguments go to llama-server.
# A CPU decodes four chats at once at little more than the cost of one. The sampling is that of the model's card.
exec .cache/smollm3/build/bin/llama-server --model .cache/smollm3/q4_0.gguf --alias smollm3 --port 8080 \
  --chat-template-file benchmarks/smollm3/template.jinja --temp 0.6 --top-p 0.95 \
  --parallel 4 --ctx-size 32768 --flash-attn off "$@"
