#!/usr/bin/env bash
# Installs the wheel, and then the git URL, away from the checkout, and runs an analysis with each.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
uv="$checkout/.venv/bin/uv"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

"$uv" build --quiet --wheel --out-dir dist "$checkout"
for source in dist/*.whl "git+file://$checkout"; do
  rm -rf environment
  "$uv" venv --quiet --python "$checkout/.venv/bin/python" environment
  "$uv" pip install --quiet --python environment --constraint "$checkout/constraints.txt" "$source"
  CITEPROOF_HOME="$scratch/home" environment/bin/citeproof demo --made-up >report.txt
  grep -q 'hanbit.example is cited by 2 of 3 engines' report.txt
  echo "Installed and ran: $source"
done
