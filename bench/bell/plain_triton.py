"""The product as a short Triton kernel, for real types, row-major B and C, and blocks of 16, 32 or 64."""

from collections.abc import Iterator

import triton
import triton.language as tl
from problem import Call, Problem, Workload


@triton.jit
def multiply(
    columns: tl.tensor,
    values: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    block_rows: tl.tensor,
    slots: tl.tensor,
    n: tl.tensor,
    block: tl.constexpr,
    width: tl.constexpr,
    precision: tl.constexpr,
) -> None:
    block_row = tl.program_id(0)
    within = tl.arange(0, block)
    cols = tl.program_id(1) * width + tl.arange(0, width)
    total = tl.zeros((block, width), c.dtype.element_ty)
    for slot in range(slots):
        at = slot * block_rows + block_row
        from_a = tl.load(values + at * block * block + within[:, None] * block + within[None, :])
        from_b = tl.load(b + (tl.load(columns + at) * block + within[:, None]) * n + cols[None, :])
        total = tl.dot(from_a, from_b, total, input_precision=precision, out_dtype=c.dtype.element_ty)
    tl.store(c + (block_row * block + within[:, None]) * n + cols[None, :], total)


def settings(work: Workload) -> list[tuple[int, str]]:
    """The tile widths and precisions to try. Three TF32 products are about as accurate as one in f32."""
    precisions = {"f32": ["ieee", "tf32x3"], "f64": ["ieee"]}.get(work.type, []) if work.block in (16, 32, 64) else []
    return [(width, precision) for width in (64, 128) if work.n % width == 0 for precision in precisions]


def calls(problem: Problem) -> Iterator[tuple[str, str, Call]]:
    work = problem.work
    by_slots = (problem.columns.t().contiguous(), problem.values.transpose(0, 1).contiguous())
    arguments = (*by_slots, problem.b["row"], problem.c["row"], work.block_rows, work.slots, work.n, work.block)
    for width, precision in settings(work):

        def call(width: int = width, precision: str = precision) -> bool:
            try:
                multiply[(work.block_rows, work.n // width)](*arguments, width, precision)
            except triton.OutOfResources:
                return False
            return True

        yield f"{precision}.{width}", "row", call
