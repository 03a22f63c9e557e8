"""Counts the Arm instructions that the kernels take, under QEMU, where times would mean nothing.

It needs Debian's qemu-user and gcc-aarch64-linux-gnu.
"""

import subprocess
import tempfile
from pathlib import Path

from benchmarks.games import generate
from benchmarks.report import side_by_side

HERE = Path(__file__).parent
CORE = HERE.parent / "src" / "ponnuki" / "_core"
KERNELS = {"legal": "the legal points", "area": "the area count", "planes": "writing 17 planes"}
LEVELS = {"128": "NEON", "none": "plain words"}


def traced(program: Path, *arguments: str) -> tuple[int, str]:
    """Return the number of instructions that a run takes, and what it prints."""
    command = ["qemu-aarch64", "-singlestep", "-d", "exec,nochain", str(program), *arguments]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    return run.stderr.count("Trace "), run.stdout


def main() -> None:
    cells = "".join(".XO"[cell] for row in generate(19, 1)[0].final for cell in row)
    columns: dict[str, dict[str, str]] = {name: {} for name in LEVELS.values()}
    with tempfile.TemporaryDirectory() as folder:
        program, sources = Path(folder, "instructions"), [HERE / "instructions.c", *CORE.glob("kernels/*.c")]
        subprocess.run(
            ["aarch64-linux-gnu-gcc", "-O3", "-static", f"-I{CORE}", *sources, "-o", program], check=True
        )
        for kernel, title in KERNELS.items():
            checksums = set()
            for level, name in LEVELS.items():
                (once, _), (twice, checksum) = (
                    traced(program, level, kernel, calls, cells) for calls in "12"
                )
                columns[name][title] = f"{twice - once:,}"
                checksums.add(checksum)
            if len(checksums) != 1:
                raise AssertionError(f"the kernels disagree on {title}")
    print(side_by_side(columns))


if __name__ == "__main__":
    main()
