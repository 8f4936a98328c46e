#!/bin/sh
# Runs a command with CHROMIUM naming a browser, which is installed first if there is none.
set -eu

find_browser() {
  [ -n "${CHROMIUM:-}" ] || CHROMIUM=$(command -v chromium || command -v chromium-browser || command -v google-chrome)
}

if ! find_browser; then
  if [ "$(id -u)" = 0 ]; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium fonts-liberation
    find_browser
  else
    export PLAYWRIGHT_BROWSERS_PATH="$PWD/.cache/browsers"
    node_modules/.bin/playwright-core install --no-shell chromium || {
      echo "Chromium is not installed. Install it, or set CHROMIUM to its path." >&2
      exit 1
    }
    CHROMIUM=$(node -p 'require("playwright-core").chromium.executablePath()')
  fi
fi
CHROMIUM="$CHROMIUM" exec "$@"
