#!/usr/bin/env bash
# Runs the benchmarks; see --help. Needs Go, Python 3.11+, and what `scripts/servers.sh install` installs.
set -euo pipefail

here=$(dirname "$(readlink -f "$0")")
venv=${XDG_CACHE_HOME:-$HOME/.cache}/termrisk-bench-python
[[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
"$venv/bin/pip" install --quiet --disable-pip-version-check -r "$here/requirements.txt"
exec "$venv/bin/python" "$here/main.py" "$@"
