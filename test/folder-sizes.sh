#!/usr/bin/env bash
# Fails when a folder holds more source files than a reader can take in at a glance.
set -euo pipefail
LIMIT=15
git ls-files --cached --others --exclude-standard -- '*.ts' '*.tsx' '*.py' ':!test' ':!*/tests/*' ':!*/__init__.py' |
  xargs dirname | sort | uniq -c |
  awk -v limit=$LIMIT '$1 > limit { print $2 " holds " $1 " source files; split it into folders of at most " limit; bad = 1 } END { exit bad }'
