#!/usr/bin/env bash
# The masked product and reduce, beside SuiteSparse. Arguments are workloads: see masked_product.c.
set -euo pipefail

# Under auto the first calls of a short run stay on the CPU, and would be timed as warm ones.
if [[ -z ${LACUNA_BACKEND:-} ]] && nvidia-smi -L &>/dev/null; then
    export LACUNA_BACKEND=cuda
elif [[ -z ${LACUNA_BACKEND:-} && -e /dev/kfd ]]; then
    export LACUNA_BACKEND=hip
fi

if (($# == 0)); then
    if [[ ${LACUNA_BACKEND:-} == cuda || ${LACUNA_BACKEND:-} == hip ]]; then
        set -- kron:22 urand:22 kron:20:real kron:20:unordered grid:20 kron:16 kron:12 kron:8
    else
        echo "masked product on the GPU: skipped, as there is none; timing small graphs on the CPU"
        set -- kron:16 urand:18 kron:16:real kron:16:unordered grid:18 kron:12 kron:8 kron:4
    fi
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"$LACUNA_BIN/masked_product_bench" "$LACUNA_LIBRARY" "$SUITESPARSE_LIBRARY" "$scratch" "$@"
