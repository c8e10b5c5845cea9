"""Prints the tables of docs/performance.md from the results that benchmarks/run leaves in a folder."""

import json
import pathlib
import sys
from collections import defaultdict

TASKS = ["one sample", "batch", "gradient", "row by row", "latency"]
BUILDS = {
    "speed": "Float, GCC, -O3 -march=native",
    "speed_double": "Double, GCC, -O3 -march=native",
    "speed_o2": "Float, GCC, -O2 -march=native",
    "speed_clang": "Float, Clang, -O3 -march=native",
    "speed_portable": "Float, GCC, -O3 with no -march",
}


def table(title, head, rows):
    print(f"\n{title}\n")
    for row in [head, ["---"] * len(head), *rows]:
        print("| " + " | ".join(row) + " |")


def figure(number):
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def read(path):
    """{group: {task: {entry: its least nanoseconds}}}. Other work on a machine only ever adds time."""
    runs = defaultdict(list)
    for run in json.loads(path.read_text())["benchmarks"]:
        if run["run_type"] == "iteration":
            runs[tuple(run["name"].split("/")[:3])].append(run["real_time"])
    times = defaultdict(lambda: defaultdict(dict))
    for (group, task, entry), each in runs.items():
        times[group][task][entry] = min(each)
    return times


def widths(shape):
    return [int(width) for width in shape.split("-")]


def fastest(entries, *libraries):
    return min((time for name, time in entries.items() if name.startswith(libraries)), default=float("nan"))


def show_speed(title, times, in_full):
    peak = times.pop("core", None)
    shapes = sorted(times, key=widths)

    def by_task(heading, cell):
        rows = [[shape] + [cell(times[shape][task]) if times[shape][task] else "" for task in TASKS] for shape in shapes]
        table(heading, ["Shape", *TASKS], rows)

    def ratio(entries):
        ours, peer = entries["neurite"], fastest(entries, "Eigen", "FANN")
        return f"**{peer / ours:.2f}** ({figure(ours)} / {figure(peer)})"

    by_task(f"{title}: times faster than the fastest peer (neurite's ns for a row / the peer's)", ratio)
    if not in_full:
        return
    by_task("FANN's ns for a row", lambda entries: figure(fastest(entries, "FANN")))
    by_task("The time with dynamic widths, over that with static ones", lambda e: f"{e['dynamic'] / e['neurite']:.2f}")
    if peak:
        rows = []
        for shape in shapes:
            products = [a * b for a, b in zip(widths(shape), widths(shape)[1:])]
            work = {"batch": 2 * sum(products), "gradient": 6 * sum(products) - 2 * products[0]}
            rows.append([shape] + [figure(work[task] / times[shape][task]["neurite"]) for task in work])
        heading = f"GFLOP/s in the products, of the core's peak of {figure(1 / peak['peak']['flop'])}"
        table(heading, ["Shape", "batch", "gradient"], rows)


def main(folder):
    for name, title in BUILDS.items():
        if (path := folder / f"{name}.json").exists():
            show_speed(title, read(path), name == "speed")


if __name__ == "__main__":
    main(pathlib.Path(sys.argv[1]))
