# Sets Lacuna's rows (the second file) beside the best of SuiteSparse's (the first), and fails if a checksum differs.
# With an empty first file it prints Lacuna's rows alone.
function magnitude(x) { return x < 0 ? -x : x }

BEGIN { printf "%-30s %12s %12s %12s %8s\n", "ms", "Lacuna", "first call", "SuiteSparse", "ratio" }
FILENAME == ARGV[1] {
    if (!($1 in peer) || $2 < peer[$1]) { peer[$1] = $2; peer_checksum[$1] = $4 }
    next
}
NF == 2 { printf "%-30s %9d MB %12s %9s MB\n", $1, $2, "", ($1 in peer ? peer[$1] : "-"); next }
!($1 in peer) { printf "%-30s %12.4f %12.4f %12s %8s  checksum %s\n", $1, $2 * 1e3, $3 * 1e3, "-", "-", $4; next }
{
    # PageRank is in single precision, where the order of a sum shows.
    tolerance = $1 ~ /pagerank/ ? 1e-4 : 1e-9
    agrees = magnitude($4 - peer_checksum[$1]) <= tolerance * magnitude(peer_checksum[$1]) && $4 !~ /nan/
    wrong += !agrees
    ratio = peer[$1] / $2
    log_sum += log(ratio)
    lowest = rows++ == 0 || ratio < lowest ? ratio : lowest
    printf "%-30s %12.4f %12.4f %12.4f %8.2f%s\n", $1, $2 * 1e3, $3 * 1e3, peer[$1] * 1e3, ratio,
        agrees ? "" : "  WRONG: " $4 " against " peer_checksum[$1]
}
END {
    if (rows) printf "geometric mean %.2f, lowest %.2f, %d of %d results agree\n", exp(log_sum / rows), lowest, rows - wrong, rows
    exit wrong > 0
}
