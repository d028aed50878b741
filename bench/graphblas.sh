#!/usr/bin/env bash
# Graph algorithms and single GraphBLAS calls, beside SuiteSparse, with each result checked against its result.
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

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# compare PROGRAM ARGUMENT... appends each library's rows to its file.
compare() {
    LD_PRELOAD=$SUITESPARSE_LIBRARY GRAPHBLAS_CACHE_PATH=$scratch "$@" >>"$scratch/peer"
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
