#!/usr/bin/env bash
# Installs both packages in empty folders, from a built archive and from a git URL, and uses them there.
# Run as root, it also uses them as the user `nobody`.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
cd "$work"

# The working tree as a repository of its own, so that changes not yet committed are tested too.
mkdir source
git -C "$root" ls-files -z --cached --others --exclude-standard |
  tar -C "$root" --null --ignore-failed-read --files-from - -cf - | tar -C source -xf -
git -C source init --quiet
git -C source add --all
git -C source -c user.name=test -c user.email=test@localhost commit --quiet --message test

(cd "$root" && npm pack --silent --pack-destination "$work" >/dev/null)
"$root/.venv/bin/python" -m build --wheel --outdir . source/clients/python >/dev/null

# install_both FOLDER NPM_SOURCE PIP_SOURCE
install_both() {
  mkdir "$1"
  (cd "$1" && echo '{}' >package.json && npm install --loglevel error "$2")
  "${PYTHON:-python3}" -m venv --without-pip "$1/venv"
  "$root/.venv/bin/python" -m pip --python "$1/venv/bin/python" install --quiet "$3"
  cp "$root/test/install/use.py" "$1"
}

# use FOLDER COMMAND...
use() {
  local folder=$work/$1 home
  shift
  home=$(mktemp -d -p "$work")
  chmod 777 "$home"
  (cd "$home" && env -i HOME="$home" PATH="$folder/node_modules/.bin:$PATH" "$@" "$folder/use.py")
}

install_both packed "$work"/zerogym-*.tgz "$work"/zerogym-*.whl
use packed "$work/packed/venv/bin/python"
echo "ok: npm pack and a wheel"

install_both cloned "git+file://$work/source" "git+file://$work/source#subdirectory=clients/python"
use cloned "$work/cloned/venv/bin/python"
echo "ok: both from a git URL"

if [ "$(id -u)" = 0 ]; then
  # Root's own Python may be in a folder that others cannot read, so this takes the system's.
  "$root/.venv/bin/python" -m pip --python /usr/bin/python3 install --quiet --target packed/site zerogym-*.whl
  use packed PYTHONPATH="$work/packed/site" ZEROGYM_PYTHON=/usr/bin/python3 \
    setpriv --reuid nobody --regid nogroup --clear-groups /usr/bin/python3
  echo "ok: as a user who is not root"
fi
