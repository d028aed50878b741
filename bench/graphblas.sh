#!/usr/bin/env bash
# Graph algorithms and single GraphBLAS calls, beside the faster SuiteSparse, with each result checked against its result.
# Arguments are workloads: `small`, or GRAPH:SCALE:ROW,ROW... with the graphs and rows of graph_work.c.
set -euo pipefail

algorithms=masked,triangles,bfs,pagerank,betweenness,sssp,components
calls=build,transpose,add,select,reduce
if (($# == 0)); then
    if (($(nproc) >= 16)); then
        set -- "kron:22:$algorithms,$calls" "urand:22:$algorithms" grid:20:bfs,sssp,components kron:16:mxm small
    else
        echo "graphs of scale 22: skipped, as SuiteSparse needs 16 cores for them; timing smaller ones"
        set -- "kron:18:$algorithms,$calls" "urand:18:$algorithms" grid:18:bfs,sssp,components kron:13:mxm small
    fi
fi

peers=("$SUITESPARSE_LIBRARY")
if [[ -e ${SUITESPARSE9_LIBRARY:-} ]]; then
    peers+=("$SUITESPARSE9_LIBRARY")
else
    echo "SuiteSparse 9.4.5: skipped, as it is not installed; 10.5.1 has no JIT, which slows components and reduce"
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# compare PROGRAM ARGUMENT... appends each library's rows to its file.
compare() {
    for peer in "${peers[@]}"; do
        LD_PRELOAD=$peer GRAPHBLAS_CACHE_PATH=$scratch "$@" >>"$scratch/peer"
    done
    "$@" >>"$scratch/lacuna"
}

report() {
    [[ ! -e $scratch/lacuna ]] || awk -f "$(dirname "$0")/compare.awk" "$scratch/peer" "$scratch/lacuna"
    rm -f "$scratch/peer" "$scratch/lacuna"
}

for workload; do
    if [[ $workload == small ]]; then
        report
        compare "$LACUNA_BIN/small_calls"
        report
    else
        IFS=:, read -ra words <<<"$workload"
        compare "$LACUNA_BIN/graph_work" "${words[@]}"
    fi
done
report
