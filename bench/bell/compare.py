"""Times Lacuna's Blocked-ELL product beside the best of cuSPARSE and of a Triton kernel, and checks each result.

Usage: compare.py LIBRARY [GROUP...]. Needs an NVIDIA GPU, PyTorch and Triton.
"""

import math
import statistics
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import plain_triton
import torch
from cusparse import Cusparse
from lacuna import VARIANTS, Lacuna
from problem import TYPES, Call, Outcome, Problem, Workload

REAL = ("f32", "f64")
GROUPS = {
    **{name: [Workload(name, block) for block in (4, 8, 16, 32, 64)] for name in TYPES},
    "odd": [Workload(name, block) for name in REAL for block in (3, 5, 33, 100)],
    "narrow": [Workload(name, block, n) for name in REAL for block in (3, 4, 16, 64) for n in (1, 4, 32)],
    "sizes": [
        Workload(name, block, n, size, density)
        for name in REAL
        for block, n, size, density in (
            (8, 1000, 4096, 0.2),
            (16, 128, 65536, 0.005),
            (32, 256, 4096, 0.1),
            (32, 256, 9000, 0.05),
            (32, 1024, 8192, 0.25),
            (64, 512, 4096, 0.1),
            (64, 128, 32768, 0.02),
        )
    ],
}


def best_of(problem: Problem, calls: Iterable[tuple[str, str, Call]]) -> tuple[str, Outcome]:
    """The fastest call that is as accurate as the type. cuSPARSE's Blocked-ELL in f32 is not: it uses TF32."""
    best = ("", Outcome())
    for name, order, call in calls:
        outcome = problem.measure(call, order, best[1].milliseconds)
        if outcome.milliseconds < best[1].milliseconds:
            best = (name, outcome)
    return best


def compare(work: Workload, lacuna: Lacuna, cusparse: Cusparse) -> list[float]:
    """Prints one row. Returns each variant's speed over cuSPARSE's."""
    problem = Problem(work)
    ours = [problem.measure(call, order) for _, order, call in lacuna.calls(problem)]
    if any(math.isinf(outcome.milliseconds) for outcome in ours):
        sys.exit(f"Lacuna is wrong on {work}: {ours}")
    peer_name, peer = best_of(problem, cusparse.calls(problem))
    _, triton = best_of(problem, plain_triton.calls(problem))

    slowest = max(outcome.milliseconds for outcome in ours)
    rates = "".join(f"{work.teraflops(outcome.milliseconds):10.2f}" for outcome in (*ours, peer))
    row = f"{work.type}{work.block:5}{work.n:5}{work.rows:6}{work.density:6.1%}{rates} {peer_name:9}"
    row += f"{peer.milliseconds / slowest:5.2f}{max(outcome.error for outcome in ours):7.0e}"
    if math.isfinite(triton.milliseconds):
        row += f"{work.teraflops(triton.milliseconds):8.2f}{triton.milliseconds / slowest:6.2f}"
    print(row, flush=True)
    return [peer.milliseconds / outcome.milliseconds for outcome in ours]


def main(library: str, names: list[str]) -> None:
    if unknown := set(names) - set(GROUPS):
        sys.exit(f"unknown group {unknown.pop()!r}; use any of {', '.join(GROUPS)}")
    groups = {name: GROUPS[name] for name in names or GROUPS}
    torch.manual_seed(1)
    torch.set_default_device("cuda")
    lacuna, cusparse = Lacuna(library), Cusparse()
    with ThreadPoolExecutor() as pool:
        list(pool.map(lacuna.compile, (work for group in groups.values() for work in group)))

    print(f"Blocked-ELL on {torch.cuda.get_device_name()} in TFLOP/s: medians, L2 flushed.")
    print("Lacuna is shown by layout and order; each ratio is that of its slowest over the peer.")
    variants = "".join(f"{'.'.join(variant):>10}" for variant in VARIANTS)
    print(f"type   b    n  rows dense{variants}  cuSPARSE format   ratio  error  Triton ratio")
    for name, group in groups.items():
        ratios = [compare(work, lacuna, cusparse) for work in group]
        means = "".join(f"{statistics.geometric_mean(column):9.2f}x" for column in zip(*ratios, strict=True))
        print(f"{name + ', geometric mean':25}{means}")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
