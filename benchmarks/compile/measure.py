"""The seconds that g++ takes on each of the two programs beside this file."""

import pathlib
import subprocess
import sys
import timeit

HERE = pathlib.Path(__file__).resolve().parent
sys.path.append(str(HERE.parent))
from report import table  # noqa: E402


def seconds(name, flags):
    command = ["g++", "-std=c++20", *flags.split(), f"-I{HERE.parents[1]}/include", "-c", HERE / name, "-o/dev/null"]
    return min(timeit.repeat(lambda: subprocess.run(command, check=True), number=1, repeat=3))


rows = []
for flags in "-O0", "-O2", "-O3 -march=native":
    ours, baseline = seconds("program.cpp", flags), seconds("baseline.cpp", flags)
    rows.append([f"`{flags}`", f"{ours:.1f}", f"{baseline:.1f}", f"**{ours / baseline:.2f}**"])
table("Seconds to compile", ["Flags", "Trains and predicts", "Only the dependencies' headers", "Ratio"], rows)
