#!/usr/bin/env bash
# Compares the protos with the last release's. The public API must keep its names too; the rest may be stored, so it
# must keep its form on the wire.
set -euo pipefail
cd "${1:-$(dirname "$0")/..}"
check() {
  buf build --output - | buf breaking - --against protos/released.binpb \
    --config "{\"version\": \"v2\", \"breaking\": {\"use\": [\"$1\"]}}" "${@:2}"
}
check FILE --path citeproof/gateway
check WIRE
