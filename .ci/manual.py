"""manual.py FOLDER LIBRARY: compiles and runs the C++ blocks of the README and of each page of the manual, in FOLDER and
with neurite::compiled's LIBRARY. What each program prints is left in its file `output`.

A page's blocks make one program, in their order. A block that starts with `struct` or `template` goes before main, and
the others inside it. A block with a main of its own is a program by itself.
"""

import concurrent.futures
import functools
import os
import pathlib
import re
import shutil
import subprocess
import sys

ROOT = pathlib.Path(__file__).resolve().parents[1]
PREAMBLE = "#include <iostream>\n#include <neurite/neurite.hpp>\nnamespace nn = neurite;\nnamespace act = nn::act;\n"
COMPILE = ["mpicxx", "-std=c++20", "-O1", "-march=native", "-fopenmp", "-DOMPI_SKIP_MPICXX", "-DNEURITE_COMPILED",
           "--param=ggc-min-heapsize=1500000", f"-I{ROOT}/include"]
INCLUDE = re.compile(r"^#include.*\n", re.M)


def programs(page):
    blocks = re.findall(r"^```cpp\n(.*?)^```", page.read_text(), re.M | re.S)
    yield from (block for block in blocks if "int main(" in block)
    if parts := [block for block in blocks if "int main(" not in block]:
        includes = "".join(INCLUDE.findall("".join(parts)))
        parts = [INCLUDE.sub("", part).lstrip() for part in parts]
        before = [part for part in parts if part.startswith(("struct", "template"))]
        inside = [part for part in parts if part not in before]
        yield f"{includes}{PREAMBLE}{''.join(before)}int main() {{\n{''.join(inside)}}}\n"


def failure_of(folder, source, extras):
    shutil.copytree(ROOT / "examples/data", folder, dirs_exist_ok=True)
    (folder / "page.cpp").write_text(source)
    launch = [ROOT / ".scripts/on_two_ranks"] if "MPI_Init" in source else []
    bare = re.findall(r"#include <neurite/(.*)>", source) == ["core.hpp"]
    libraries = [] if bare else [*extras, "-lopenblas", "-lutf8proc"]
    for command in [*COMPILE, "page.cpp", "-o", "page", *libraries], [*launch, "./page"]:
        done = subprocess.run(command, cwd=folder, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        if done.returncode != 0:
            return f"{folder.name}:\n{done.stdout[:4000]}"
    (folder / "output").write_text(done.stdout)
    return None


def precompiled(out):
    """A header of xtensor, which every program would otherwise parse for itself."""
    out.mkdir(parents=True, exist_ok=True)
    (out / "common.hpp").write_text("#include <neurite/tensor/xtensor.hpp>\n")
    subprocess.run([*COMPILE, "-c", out / "common.hpp", "-o", out / "common.hpp.gch"], check=True)
    return out / "common.hpp"


def main(out, library):
    run = functools.partial(failure_of, extras=["-include", precompiled(out), library])
    pages = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    work = {out / f"{page.stem}-{k}": source for page in pages for k, source in enumerate(programs(page))}
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = [failure for failure in pool.map(run, work, work.values()) if failure]
    print(f"{len(work) - len(failures)} of the manual's {len(work)} programs ran.", *failures, sep="\n")
    return bool(failures) or not work


if __name__ == "__main__":
    sys.exit(main(*(pathlib.Path(given).resolve() for given in sys.argv[1:])))
