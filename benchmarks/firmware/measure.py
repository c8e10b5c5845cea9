"""measure.py FIT_TABLE [--check]: runs exported headers on QEMU's Cortex-M0 and M4F, and prints a table of their cost.

With --check it fails if a header strays from the library, calls what it must not, or passes its budget.
"""

import csv
import io
import math
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
DATA = HERE.parents[1] / "examples" / "data"

BOARDS = {
    "M0": ("microbit", ["-mcpu=cortex-m0"]),
    "M4F": ("mps2-an386", ["-mcpu=cortex-m4", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"]),
}
RAW = {"double": ["-DRAW=double"], "float": ["-DRAW=float"], "fixed": ["-DRAW=int16_t", "-DFIXED"]}
STRICT = "-std=c99 -Os -mthumb -pedantic -Wall -Wextra -Wconversion -Wshadow -Wdouble-promotion -Werror".split()

# A table, its target, and the units of the model.
MODELS = [("concrete", "compressive_strength", 5), ("thermocouple", "celsius", 4), ("cps1985", "occupation", 4)]
# The largest and the RMS error, as shares of the target's range.
ERRORS = {"double": (1e-5, 1e-5), "float": (1e-5, 1e-5), "fixed": (0.002, 0.0005)}
# Instructions and bytes of flash.
BUDGETS = {("concrete", "float", "M4F"): (900, 1500), ("concrete", "fixed", "M0"): (1000, 1500)}
# These call no library at all, and so no libm, no software floating point and no division.
SELF_CONTAINED = {("float", "M4F"), ("fixed", "M0"), ("fixed", "M4F")}
# Tracing every instruction is slow, so only some rows are counted, spread over the table.
COUNTED_ROWS = 12


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, stdin=subprocess.DEVNULL)
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr[-3000:]}")
    return done


def is_number(cell):
    return re.fullmatch(r"[-+.\de]+", cell) is not None


def input_names(header):
    names = re.search(r"m_input_name\(long k\) \{.*?= \{(.*?)\};", header.read_text(), re.DOTALL)
    return re.findall(r'"(.*?)"', names.group(1))


def on_board(work, board, precision, rows, trace=()):
    """For each row, the bytes of stack and the outputs."""
    machine, flags = BOARDS[board]
    cells = [[f"{{{cell}, 0}}" if is_number(cell) else f'{{0, "{cell}"}}' for cell in row] for row in rows]
    (work / "rows.h").write_text("".join(f"{{{', '.join(row)}}},\n" for row in cells))
    run("arm-none-eabi-gcc", *STRICT, *flags, *RAW[precision], f"-I{work}", "-nostartfiles", "--specs=nano.specs",
        f"-T{HERE / 'board.ld'}", HERE / "board.c", work / "step.o", "-lm", "-o", work / "board.elf")
    printed = run("qemu-system-arm", "-M", machine, "-nographic", "-nic", "none", "-semihosting", "-kernel",
                  work / "board.elf", *trace).stderr
    lines = [line.split() for line in printed.splitlines() if re.fullmatch(r"([0-9a-f]{16} ?)+", line)]
    if len(lines) != len(rows):
        sys.exit(f"The {board} answered {len(lines)} of {len(rows)} rows.")
    return [(int(line[0], 16), [struct.unpack(">d", bytes.fromhex(x))[0] for x in line[1:]]) for line in lines]


def most_instructions(work, board, precision, rows):
    """QEMU logs each instruction with its function, and a call lasts from step until it is back in measured_step."""
    single = "-one-insn-per-tb" if "-one-insn-per-tb" in run("qemu-system-arm", "-help").stdout else "-singlestep"
    on_board(work, board, precision, rows, [single, "-d", "exec,nochain", "-D", work / "trace"])
    counts, inside = [], False
    with open(work / "trace") as trace:
        for line in trace:
            if not inside and line.endswith("] step\n"):
                counts.append(0)
                inside = True
            inside = inside and not line.endswith("] measured_step\n")
            if inside:
                counts[-1] += 1
    return max(counts)


def compile_step(work, board, precision):
    """The bytes of flash that a call of m_predict brings in, and the library functions that it calls."""
    flags = [*STRICT, *BOARDS[board][1], *RAW[precision]]
    (work / "step.c").write_text('#include "m.h"\nint step(const RAW* x, RAW* y) { return m_predict(x, y); }\n')
    run("arm-none-eabi-gcc", *flags, "-c", work / "step.c", "-o", work / "step.o")
    run("arm-none-eabi-gcc", *flags, "-nostartfiles", "--specs=nano.specs", "-Wl,--gc-sections", "-e", "step",
        work / "step.o", "-lm", "-o", work / "step.elf")
    text, data = run("arm-none-eabi-size", work / "step.elf").stdout.splitlines()[1].split()[:2]
    return int(text) + int(data), run("arm-none-eabi-nm", "-uj", work / "step.o").stdout.split()


def library_outputs(fit_table, work, table, target):
    """What the library predicts for each row, and the range that errors are judged against."""
    predicted = run(fit_table, "--load", work / "m.json", "--predict", table).stdout
    rows = list(csv.DictReader(io.StringIO(predicted)))
    if probabilities := [name for name in rows[0] if name.startswith("p_")]:
        return [[float(row[name]) for name in probabilities] for row in rows], 1
    observed = [float(row[target]) for row in csv.DictReader(table.open())]
    return [[float(row[target])] for row in rows], max(observed) - min(observed)


def measure(fit_table, work, name, target, units):
    """Prints a line for each precision and board, and yields what is wrong."""
    table = DATA / f"{name}.csv"
    run(fit_table, table, "--target", target, "--units", str(units), "--save", work / "m.json")
    expected, spread = library_outputs(fit_table, work, table, target)
    for precision in RAW:
        asked = [] if precision == "double" else ["--precision", precision]
        run(fit_table, "--load", work / "m.json", "--export", work / "m.h", *asked)
        columns = input_names(work / "m.h")
        rows = [[row[column] for column in columns] for row in csv.DictReader(table.open())]
        for board in BOARDS:
            flash, calls = compile_step(work, board, precision)
            answers = on_board(work, board, precision, rows)
            gaps = [abs(a - b) / spread for (_, found), right in zip(answers, expected, strict=True)
                    for a, b in zip(found, right, strict=True)]
            largest, rms = max(gaps), math.sqrt(sum(gap * gap for gap in gaps) / len(gaps))
            count = most_instructions(work, board, precision, rows[:: len(rows) // COUNTED_ROWS][:COUNTED_ROWS])
            stack = max(used for used, _ in answers)
            print(f"| {name} | {precision} | {board} | {count:,} | {flash:,} | {stack:,} | {largest:.1e} | {rms:.1e} |",
                  flush=True)
            case = f"{name} in {precision} on the {board}"
            if not (largest <= ERRORS[precision][0] and rms <= ERRORS[precision][1]):
                yield f"{case} strays from the library."
            if (precision, board) in SELF_CONTAINED and calls:
                yield f"{case} calls {', '.join(calls)}."
            budget = BUDGETS.get((name, precision, board))
            if budget and (count > budget[0] or flash > budget[1]):
                yield f"{case} passes its budget of {budget[0]} instructions and {budget[1]} bytes."


def main():
    print("| Table | Precision | Board | Instructions | Flash, bytes | Stack, bytes | Largest error | RMS error |")
    print("|---|---|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as work:
        problems = [problem for model in MODELS for problem in measure(sys.argv[1], Path(work), *model)]
    for problem in problems:
        print(problem, file=sys.stderr)
    sys.exit(1 if problems and "--check" in sys.argv[2:] else 0)


if __name__ == "__main__":
    main()
