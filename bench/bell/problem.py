"""Blocked-ELL workloads, and the one way in which every contender is checked and timed."""

import math
import statistics
from collections.abc import Callable
from ctypes import c_void_p
from dataclasses import dataclass

import torch

TYPES = {"f32": torch.float32, "f64": torch.float64, "c32": torch.complex64, "c64": torch.complex128}
ORDERS = ("row", "col")
REPEATS = 9
# Writing this much empties L2, and keeps the GPU busy while the host queues the timed call.
FLUSH_BYTES = 512 << 20

# Queues C = A * B, and says whether the library accepted it.
Call = Callable[[], bool]


@dataclass(frozen=True)
class Workload:
    """A square matrix of about `size` rows, with `density` of its blocks at random places, times `n` columns."""

    type: str
    block: int
    n: int = 512
    size: int = 16384
    density: float = 0.05

    @property
    def block_rows(self) -> int:
        return self.size // self.block

    @property
    def rows(self) -> int:
        return self.block_rows * self.block

    @property
    def slots(self) -> int:
        return max(1, round(self.block_rows * self.density))

    def pitch(self, order: str) -> int:
        return self.n if order == "row" else self.rows

    def teraflops(self, milliseconds: float) -> float:
        per_product = 8 if TYPES[self.type].is_complex else 2
        return per_product * self.rows * self.slots * self.block * self.n / milliseconds / 1e9


@dataclass(frozen=True)
class Outcome:
    milliseconds: float = math.inf
    error: float = math.nan


class Problem:
    """A workload's matrices on the GPU. `values` is indexed by block row, slot, row and column."""

    def __init__(self, work: Workload) -> None:
        self.work = work
        self.dtype = TYPES[work.type]
        chosen = torch.rand(work.block_rows, work.block_rows).argsort(1)[:, : work.slots]
        self.columns = chosen.sort(1).values.int().contiguous()
        self.values = torch.randn(work.block_rows, work.slots, work.block, work.block, dtype=self.dtype)
        b = torch.randn(work.rows, work.n, dtype=self.dtype)
        self.b = {"row": b, "col": b.t().contiguous().t()}
        self.c = {order: torch.empty_like(self.b[order]) for order in ORDERS}
        self.flush = torch.empty(FLUSH_BYTES // 8, dtype=torch.int64)

        # C * x = A * (B * x) for a random x checks every entry of C, cheaply and in double precision.
        self.wide = torch.complex128 if self.dtype.is_complex else torch.float64
        self.probe = torch.randn(work.n, dtype=self.wide)
        gathered = (b.to(self.wide) * self.probe).sum(1).view(-1, work.block)[self.columns]
        self.expected = (self.values.to(self.wide) * gathered[:, :, None, :]).sum((1, 3)).flatten()
        # What a plain sum of this many products in this type may lose.
        self.tolerance = torch.finfo(self.dtype).eps * (2 + math.sqrt(work.slots * work.block))

    def measure(self, call: Call, order: str, to_beat: float = math.inf) -> Outcome:
        """The median time of a call whose result is right. One far slower than `to_beat` is timed only once."""
        self.c[order].fill_(math.nan)
        if not call():
            return Outcome()
        difference = (self.c[order].to(self.wide) * self.probe).sum(1) - self.expected
        error = float(difference.norm() / self.expected.norm())
        if not error <= self.tolerance:
            return Outcome(error=error)
        once = self.time(call, 1)
        return Outcome(once if once > 2 * to_beat else self.time(call, REPEATS), error)

    def time(self, call: Call, repeats: int) -> float:
        spans = [(torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)) for _ in range(repeats)]
        for start, end in spans:
            self.flush.zero_()
            start.record()
            call()
            end.record()
        torch.cuda.synchronize()
        return statistics.median(start.elapsed_time(end) for start, end in spans)


def address(tensor: torch.Tensor) -> c_void_p:
    return c_void_p(tensor.data_ptr())


def scalar(value: float, dtype: torch.dtype) -> torch.Tensor:
    return torch.full((1,), value, dtype=dtype, device="cpu")
