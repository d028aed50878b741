"""The demo on Matrix Market files as people save them, on broken ones, and on real graphs.

usage: check_demo.py DEMO [FOLDER of real matrices]
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

# Four vertices all joined, which make 4 triangles, and a fifth hanging from the last.
EDGES = [(2, 1), (3, 1), (4, 1), (3, 2), (4, 2), (4, 3), (5, 4)]
REAL_GRAPHS = {"ca-CondMat.mtx": 173361, "bcsstk13.mtx": 342300}


def coordinate(kind: str, value: str = "", edges: list[tuple[int, int]] = EDGES) -> str:
    entries = "".join(f"{row} {col}{value}\n" for row, col in edges)
    return f"%%MatrixMarket matrix coordinate {kind}\n% A comment\n5 5 {len(edges)}\n{entries}"


def array(kind: str, first_row: int | None, edge: str = "2.5", gap: str = "0.0") -> str:
    places = [(row, col) for col in range(1, 6) for row in range(1 if first_row is None else col + first_row, 6)]
    values = "".join(f"{edge if place in EDGES else gap}\n" for place in places)
    return f"%%MatrixMarket matrix array {kind}\n5 5\n{values}"


PLAIN = coordinate("pattern symmetric")
GOOD = {
    "plain": PLAIN,
    "upper triangle only": coordinate("real general", " -1.5e3", [(col, row) for row, col in EDGES]),
    "both triangles": coordinate("integer general", " 7", EDGES + [(col, row) for row, col in EDGES]),
    "self loops and repeats": coordinate("pattern general", "", [(1, 1), *EDGES, (4, 4), *EDGES]),
    "stored zeros": coordinate("real symmetric", " 0"),
    "complex": coordinate("complex hermitian", " 1.0 -2.0"),
    "Fortran exponents": coordinate("real skew-symmetric", " 1.5D+00"),
    "array": array("real general", None),
    "symmetric array": array("real symmetric", 0),
    "skew array": array("real skew-symmetric", 1),
    "imaginary array": array("complex hermitian", 0, "0 1", "0 0"),
    "upper case": PLAIN.upper(),
    "Windows": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "blank lines and tabs": "\n" + PLAIN.replace("\n", " \n\n  ").replace(" ", "\t"),
    "no last newline": PLAIN.rstrip(),
    "huge": PLAIN.replace("5 5 7", f"{2**40} {2**40} 7"),
    'it\'s a "name" with $(spaces) & `ticks`': PLAIN,
}
# The text, the line to be named, and a word of the message.
BROKEN = {
    "empty": ("", 1, "%%MatrixMarket"),
    "no banner": (PLAIN.split("\n", 1)[1], 1, "%%MatrixMarket"),
    "old Mac": (PLAIN.replace("\n", "\r"), 1, "CR alone"),
    "unknown field": (coordinate("boolean general"), 1, "pattern, integer"),
    "not square": (PLAIN.replace("5 5 7", "5 6 7"), 3, "square"),
    "negative size": (PLAIN.replace("5 5 7", "5 5 -7"), 3, "-7"),
    "zero-based": (PLAIN.replace("3 1", "3 0"), 5, "from 1 to 5"),
    "out of range": (PLAIN.replace("5 4", "6 4"), 10, "from 1 to 5"),
    "fractional index": (PLAIN.replace("4 2", "4.5 2"), 8, "4.5"),
    "no value": (coordinate("real general"), 4, "value is missing"),
    "decimal comma": (coordinate("real general", " 1,5"), 4, "1,5"),
    "value in a pattern": (coordinate("pattern general", " 1"), 4, "more than"),
    "cut short": (PLAIN.replace("5 5 7", "5 5 9"), 10, "after 7 entries"),
    "too long": (PLAIN.replace("5 5 7", "5 5 6"), 10, "more entries"),
}


def run(demo: str, path: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([demo, path], capture_output=True, text=True, check=False)


def check_count(demo: str, path: Path, triangles: int) -> None:
    result = run(demo, path)
    assert result.returncode == 0 and re.search(rf" {triangles} triangles", result.stdout), result


def check_made_up_files(demo: str, folder: Path) -> None:
    for name, text in GOOD.items():
        (folder / name).write_bytes(text.encode())
        check_count(demo, folder / name, 4)
    (folder / "no edges").write_text(coordinate("pattern general", "", []))
    check_count(demo, folder / "no edges", 0)

    for name, (text, line, word) in BROKEN.items():
        (folder / name).write_text(text)
        result = run(demo, folder / name)
        assert result.returncode == 1 and f"{name}, line {line}: " in result.stderr and word in result.stderr, result
    for path, word in [(folder / "absent", "No such file"), (folder, "directory")]:
        result = run(demo, path)
        assert result.returncode == 1 and word in result.stderr, result


def main(demo: str, matrices: str | None = None) -> None:
    if matrices is None:
        with tempfile.TemporaryDirectory() as folder:
            check_made_up_files(demo, Path(folder))
    elif not Path(matrices).is_dir():
        print(f"skipped: there is no {matrices}")
        sys.exit(77)
    else:
        for name, triangles in REAL_GRAPHS.items():
            check_count(demo, Path(matrices) / name, triangles)


if __name__ == "__main__":
    main(*sys.argv[1:])
