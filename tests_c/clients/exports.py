"""Holds Lacuna's GraphBLAS exports against SuiteSparse's, and keeps the coverage page up to date.

usage: exports.py LACUNA SUITESPARSE PAGE [--write]
"""

import ctypes
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

GRB_NOT_IMPLEMENTED = -8
GRB_NULL_POINTER = -2
# The header's iterator macros and LAGraph's tests call these.
INTERNAL = [
    "GB_Global_GrB_init_called_set",
    "GB_Iterator_attach",
    "GB_Iterator_rc_bitmap_next",
    "GB_Iterator_rc_seek",
    "GB_Vector_Iterator_bitmap_seek",
]
# By design these check nothing, so they cannot be called with nulls. The iterator tests cover them.
UNCHECKED = re.compile(r"Iterator_(?!attach|new|free)")

# The first pattern that matches gives a function its row.
AREAS = {
    "Iterators": r"Iterator",
    "Serialization": r"[sS]erializ",
    "Import, export, pack and load": r"_(import|export|(un)?pack|(un)?load)|Container",
    "Products": r"_(mxm|mxv|vxm|kron)",
    "Element-wise operations": r"_eWise",
    "Apply and select": r"_(apply|select)",
    "Assign and subassign": r"assign",
    "Build, tuples and single elements": r"_build|Tuples|Element",
    "Extract": r"_extract",
    "Reduce": r"_reduce",
    "Transpose, concat, split, diag, sort, reshape, resize": r"_(transpose|concat|split|diag|sort|reshape|resize)",
    "Printing": r"_fprint",
    "Get, set and options": r"_(get|set)(_|$)",
    "Types, operators, monoids and semirings": r"_(Type|\w*Op|Monoid|Semiring)_",
    "Matrices, vectors and scalars": r"_(Matrix|Vector|Scalar)_",
    "Start-up, descriptors, contexts and arenas": r"",
}


def exports(library: str) -> dict[str, bool]:
    """Each exported name, and whether it is a function."""
    listing = subprocess.run(["nm", "-D", "--defined-only", library], capture_output=True, text=True, check=True)
    return {name: kind == "T" for _, kind, name in map(str.split, listing.stdout.splitlines())}


def status_with_nulls(library: ctypes.CDLL, name: str) -> int | None:
    """What the function returns when every argument is zero; None if it crashes."""
    if (child := os.fork()) == 0:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        os._exit(-library[name](*[ctypes.c_void_p()] * 16) % 256)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return -code if code >= 0 else None


def page(functions: list[str], objects: int, unimplemented: list[str]) -> str:
    def area_of(name: str) -> str:
        return next(area for area, pattern in AREAS.items() if re.search(pattern, name))

    totals, gaps = Counter(map(area_of, functions)), Counter(map(area_of, unimplemented))
    lines = [
        "# GraphBLAS coverage",
        "",
        f"Lacuna exports all {len(functions)} functions and {objects:,} objects of SuiteSparse:GraphBLAS 10.5.1.",
        "`make coverage` writes this page from the two libraries, and a test fails when it is stale. A function counts",
        "as implemented unless it returns `GrB_NOT_IMPLEMENTED` before it has looked at its arguments.",
        "",
        "| Area | Functions | Implemented |",
        "|---|--:|--:|",
        *(f"| {area} | {totals[area]} | {totals[area] - gaps[area]} |" for area in AREAS),
        "",
        "## Not implemented",
        "",
        *([f"- `{name}`" for name in unimplemented] or ["None."]),
    ]
    return "\n".join(lines) + "\n"


def main(lacuna: str, suitesparse: str, page_path: str, *options: str) -> str | None:
    """Returns what is wrong, if anything."""
    ours = exports(lacuna)
    theirs = {name: is_function for name, is_function in exports(suitesparse).items() if re.match("G[rx]B_", name)}
    functions = sorted(name for name in theirs if theirs[name])
    assert (len(functions), len(theirs) - len(functions)) == (974, 2641), "the oracle is not release 10.5.1"
    wanted = theirs | dict.fromkeys(INTERNAL, True)
    if missing := sorted(name for name in wanted if ours.get(name) != wanted[name]):
        return f"{len(missing)} names are not exported: {' '.join(missing)}"
    if invented := sorted(name for name in ours if re.match("G[rx]B_", name) and name not in theirs):
        return f"SuiteSparse has no {' '.join(invented)}"

    library = ctypes.CDLL(lacuna)
    assert library.GrB_init(0) == 0
    statuses = {name: status_with_nulls(library, name) for name in functions if not UNCHECKED.search(name)}
    assert statuses["GrB_mxm"] == GRB_NULL_POINTER
    if crashes := [name for name, status in statuses.items() if status is None]:
        return f"null arguments crash {' '.join(crashes)}"

    unimplemented = [name for name, status in statuses.items() if status == GRB_NOT_IMPLEMENTED]
    text = page(functions, len(theirs) - len(functions), unimplemented)
    if options == ("--write",):
        Path(page_path).write_text(text)
    return None if Path(page_path).read_text() == text else f"{page_path} is stale; run `make coverage`"


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
