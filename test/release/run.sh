#!/usr/bin/env bash
# Pairs today's Python client and the first release's with both servers. Usage: run.sh RELEASE_FOLDER
set -euo pipefail
digests=()
for client in . "$1"; do
  for server in . "$1"; do
    digests+=("$(PYTHONPATH="$client/clients/python/src" .venv/bin/python test/release/use_server.py \
      node "$server/dist/clients/cli/main.js")")
    echo "client $client, server $server: ${digests[-1]}"
  done
done
[ "$(printf '%s\n' "${digests[@]}" | sort --unique | wc --lines)" = 1 ]
