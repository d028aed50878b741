"""Lacuna's product through `rocsparse_spmm`, in each layout and order."""

import ctypes
from collections.abc import Iterator, Sequence
from ctypes import byref, c_char_p, c_int64, c_size_t, c_void_p
from itertools import product

import torch
from problem import ORDERS, TYPES, Call, Problem, Workload, address, scalar

TYPE_CODES = {"f32": 151, "f64": 152, "c32": 154, "c64": 155}
ORDER_CODES = {"row": 0, "col": 1}
LAYOUT_CODES = {"slots": 1, "rows": 2}
NO_TRANSPOSE, INDEX_32 = 111, 2
BUFFER_SIZE, PREPROCESS, COMPUTE = 1, 2, 3
VARIANTS = list(product(LAYOUT_CODES, ORDERS))


class Lacuna:
    def __init__(self, path: str) -> None:
        self.library = ctypes.CDLL(path)
        self.library.lacuna_last_error.restype = c_char_p
        self.handle = self.create("handle")

    def call(self, name: str, *arguments: object) -> bool:
        if getattr(self.library, name)(*arguments):
            raise RuntimeError(self.library.lacuna_last_error().decode())
        return True

    def create(self, kind: str, *arguments: object) -> c_void_p:
        created = c_void_p()
        self.call(f"rocsparse_create_{kind}", byref(created), *arguments)
        return created

    def calls(self, problem: Problem) -> Iterator[tuple[str, str, Call]]:
        """Each of VARIANTS: its name, its order of B and C, and the call."""
        for layout, order in VARIANTS:
            if layout == "slots":
                a = (problem.columns.t().contiguous(), problem.values.transpose(0, 1).contiguous())
            else:
                a = (problem.columns, problem.values.permute(0, 2, 1, 3).contiguous())
            arrays = (*a, problem.b[order], problem.c[order])
            yield f"{layout}.{order}", order, self.prepare(problem.work, layout, order, arrays)

    def compile(self, work: Workload) -> None:
        """Loads the workload's kernels. Preprocessing reads no array, so any GPU memory stands in for them."""
        for layout, order in VARIANTS:
            self.prepare(work, layout, order, [torch.empty(1, device="cuda")] * 4)

    def prepare(self, work: Workload, layout: str, order: str, arrays: Sequence[torch.Tensor]) -> Call:
        """`arrays` has the indices and values of A, then B and C."""
        code, rows = TYPE_CODES[work.type], c_int64(work.rows)
        blocks = (c_int64(work.block), c_int64(work.slots * work.block))
        a = self.create("bell_descr", rows, rows, 0, *blocks, *map(address, arrays[:2]), INDEX_32, 0, code)
        self.call("lacuna_bell_set_layout", a, LAYOUT_CODES[layout])
        sizes = (rows, c_int64(work.n), c_int64(work.pitch(order)))
        b, c = (self.create("dnmat_descr", *sizes, address(x), code, ORDER_CODES[order]) for x in arrays[2:])
        one, zero, size = scalar(1, TYPES[work.type]), scalar(0, TYPES[work.type]), c_size_t()

        def stage(number: int, buffer: c_void_p | None) -> bool:
            operands = (NO_TRANSPOSE, NO_TRANSPOSE, address(one), a, b, address(zero), c)
            return self.call("rocsparse_spmm", self.handle, *operands, code, 0, number, byref(size), buffer)

        stage(BUFFER_SIZE, None)
        buffer = torch.empty(size.value, dtype=torch.uint8, device="cuda")
        stage(PREPROCESS, address(buffer))
        return lambda: stage(COMPUTE, address(buffer))
