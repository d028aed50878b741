#!/usr/bin/env bash
# The Blocked-ELL product. Arguments choose among the groups of bell/compare.py.
set -euo pipefail

# Without a kernel cache, so that each first call includes compilation.
empty_cache=$(mktemp -d)
trap 'rm -rf "$empty_cache"' EXIT
report=$(LACUNA_CACHE_DIR=$empty_cache CUDA_CACHE_DISABLE=1 "$LACUNA_BIN/bell_calls")
echo "$report"

if [[ $report != *"back end cuda"* ]]; then
    echo "skipped cuSPARSE and Triton: Lacuna is not running on an NVIDIA GPU"
elif ! python3 -c 'from importlib.util import find_spec; exit(not all(map(find_spec, ["torch", "triton"])))'; then
    echo "skipped cuSPARSE and Triton: python3 lacks PyTorch or Triton"
else
    python3 "$(dirname "$0")/bell/compare.py" "$LACUNA_LIBRARY" "$@"
fi
