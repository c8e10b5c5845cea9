"""The CPU seconds and the memory that g++ -O2 takes on each of the programs beside this file."""

import os
import pathlib
import subprocess
import sys

HERE = pathlib.Path(__file__).resolve().parent
sys.path.append(str(HERE.parent))
from report import table  # noqa: E402

PROGRAMS = {"The README's five lines": "five_lines.cpp", "Trains a network": "program.cpp",
            "The same through `core.hpp`": "core.cpp", "`frozen`": "frozen.cpp"}
BUILDS = {"Header-only": [], "With `-march=native`": ["-march=native"], "`neurite::compiled`": ["-DNEURITE_COMPILED"]}


def cost(name, flags):
    command = ["g++", "-std=c++20", "-O2", *flags, f"-I{HERE.parents[1]}/include", "-c", HERE / name, "-o/dev/null"]
    _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
    if status != 0:
        sys.exit(f"{name} did not compile")
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss / 2**20:.1f} GB"


table("Compiling at -O2", ["Program", *BUILDS],
      [[title, *(cost(name, flags) for flags in BUILDS.values())] for title, name in PROGRAMS.items()])
