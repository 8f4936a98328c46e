#!/bin/sh
# Runs a command beside a throw-away PostgreSQL, whose address it gets in ZEROGYM_TEST_POSTGRES:
#
#   test/store/postgres.sh COMMAND [ARGUMENT...]
#
# The database listens on a free loopback port, and is stopped and deleted when the command ends.
set -eu
[ $# -gt 0 ] || { echo "usage: $0 COMMAND [ARGUMENT...]" >&2; exit 2; }
cache=$(cd "$(dirname "$0")/../.." && pwd)/.cache/postgres

find_programs() {
  for bin in "${POSTGRES_BIN:-}" "$(dirname "$(readlink -f "$(command -v initdb || echo /)")")" \
    /usr/lib/postgresql/*/bin /usr/pgsql-*/bin "$cache/bin" "$cache"/usr/lib/postgresql/*/bin; do
    if [ -x "$bin/initdb" ] && [ -x "$bin/pg_ctl" ]; then return 0; fi
  done
  return 1
}

install() {
  if [ "$(id -u)" = 0 ]; then
    apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq postgresql
  elif command -v micromamba >/dev/null; then
    micromamba create -y -q -p "$cache" -c conda-forge postgresql
  else
    # Unpacking the distribution's packages needs no root.
    server=$(apt-cache depends postgresql | sed -n 's/.*Depends: \(postgresql-[0-9]*\)$/\1/p') &&
      mkdir -p "$cache" &&
      (cd "$cache" && apt-get download "$server" libpq5 && for deb in *.deb; do dpkg -x "$deb" .; done)
  fi
}

find_programs || { install >&2 && find_programs; } || {
  echo "PostgreSQL is not installed. Install it, or set POSTGRES_BIN to the folder that holds initdb." >&2
  exit 1
}

# PostgreSQL refuses to run as root.
server() (
  cd "$folder"
  export LD_LIBRARY_PATH="$cache/usr/lib/$(uname -m)-linux-gnu${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
  if [ "$(id -u)" = 0 ]; then setpriv --reuid=65534 --regid=65534 --clear-groups "$@"; else "$@"; fi
)

stop() {
  if [ -f "$folder/data/postmaster.pid" ]; then server "$bin/pg_ctl" stop -s -D data -m immediate || true; fi
  rm -rf "$folder"
}

folder=$(mktemp -d /tmp/zerogym-postgres.XXXXXX)
trap stop EXIT
trap 'exit 130' HUP INT TERM

password=$(od -An -N12 -tx1 /dev/urandom | tr -d ' \n')
echo "$password" >"$folder/password"
[ "$(id -u)" != 0 ] || chown -R 65534:65534 "$folder"
server "$bin/initdb" -D data -U zerogym --pwfile password -A scram-sha-256 -E UTF8 --no-locale --no-sync >/dev/null

port=$(node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => { console.log(`${s.address().port}`); s.close(); })')
server "$bin/pg_ctl" start -s -w -t 300 -D data -l log -o "-h 127.0.0.1 -p $port -k ''" || {
  cat "$folder/log" >&2
  exit 1
}

ZEROGYM_TEST_POSTGRES="postgres://zerogym:$password@127.0.0.1:$port/postgres" "$@"
