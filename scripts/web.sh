#!/usr/bin/env bash
# Lints and type-checks the HTML report's sources; with "format", formats them; with "install", only installs
# the tools, which the tests need too. It needs npm, which building does not.
set -euo pipefail
cd "$(dirname "$0")/../web"

[[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --silent --no-audit --no-fund --ignore-scripts
[[ ${1:-} != install ]] || exit 0
if [[ ${1:-} == format ]]; then
    exec node_modules/.bin/prettier --log-level warn --write src style
fi
node_modules/.bin/prettier --log-level warn --check src style
node_modules/.bin/eslint src
node_modules/.bin/tsc -p .
