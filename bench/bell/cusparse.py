"""cuSPARSE's product in each of its formats, orders and algorithms."""

import ctypes
from collections.abc import Iterator
from ctypes import byref, c_int64, c_size_t, c_void_p

import torch
from problem import ORDERS, Call, Problem, address, scalar

TYPE_CODES = {"f32": 0, "f64": 1, "c32": 4, "c64": 5}
ORDER_CODES = {"col": 1, "row": 2}
INDEX_32 = 2
CSR_ALGORITHMS = {"csr2": 6, "csr1": 4, "csr3": 12}


class Cusparse:
    def __init__(self) -> None:
        self.library = ctypes.CDLL("libcusparse.so.12")
        self.handle = self.create("")

    def create(self, kind: str, *arguments: object) -> c_void_p:
        """A new handle or descriptor; null where cuSPARSE refuses it."""
        created = c_void_p()
        refused = getattr(self.library, f"cusparseCreate{kind}")(byref(created), *arguments)
        return c_void_p() if refused else created

    def calls(self, problem: Problem) -> Iterator[tuple[str, str, Call]]:
        """Each way to do the product: its name, its order of B and C, and the call."""
        work, code = problem.work, TYPE_CODES[problem.work.type]
        rows, block, block_rows = c_int64(work.rows), c_int64(work.block), c_int64(work.block_rows)
        width = work.slots * work.block
        by_rows = problem.values.permute(0, 2, 1, 3).contiguous()
        block_offsets = (torch.arange(work.block_rows + 1) * work.slots).int()
        offsets = (torch.arange(work.rows + 1) * width).int()
        columns = problem.columns[:, None, :, None] * work.block + torch.arange(work.block).int()
        columns = columns.expand(by_rows.shape).contiguous()

        ell_arrays = map(address, (problem.columns, by_rows))
        ell = self.create("BlockedEll", rows, rows, block, c_int64(width), *ell_arrays, INDEX_32, 0, code)
        bsr_sizes = (block_rows, block_rows, c_int64(problem.columns.numel()), block, block)
        bsr_arrays = map(address, (block_offsets, problem.columns, problem.values))
        bsr = self.create("Bsr", *bsr_sizes, *bsr_arrays, INDEX_32, INDEX_32, 0, code, ORDER_CODES["row"])
        csr_arrays = map(address, (offsets, columns, by_rows))
        csr = self.create("Csr", rows, rows, c_int64(columns.numel()), *csr_arrays, INDEX_32, INDEX_32, 0, code)

        ways = [("bsr", bsr, 0), *((name, csr, number) for name, number in CSR_ALGORITHMS.items())]
        if not problem.dtype.is_complex:
            ways.insert(0, ("ell", ell, 0))
        for name, a, algorithm in ways:
            for order in ORDERS:
                if a and (call := self.prepare(problem, a, order, algorithm)):
                    yield f"{name}.{order}", order, call

    def prepare(self, problem: Problem, a: c_void_p, order: str, algorithm: int) -> Call | None:
        code = TYPE_CODES[problem.work.type]
        sizes = (c_int64(problem.work.rows), c_int64(problem.work.n), c_int64(problem.work.pitch(order)))
        b, c = (
            self.create("DnMat", *sizes, address(x[order]), code, ORDER_CODES[order]) for x in (problem.b, problem.c)
        )
        one, zero = scalar(1, problem.dtype), scalar(0, problem.dtype)

        def stage(name: str, last: object) -> bool:
            function = getattr(self.library, name)
            return function(self.handle, 0, 0, address(one), a, b, address(zero), c, code, algorithm, last) == 0

        size = c_size_t()
        if not stage("cusparseSpMM_bufferSize", byref(size)):
            return None
        buffer = torch.empty(size.value + 16, dtype=torch.uint8)
        stage("cusparseSpMM_preprocess", address(buffer))
        return lambda: stage("cusparseSpMM", address(buffer))
