"""Prints the tables of docs/performance.md, and more, from the results that benchmarks/run leaves in a folder."""

import json
import pathlib
import statistics
import sys
from collections import defaultdict

TASKS = ["one sample", "batch", "gradient", "row by row", "latency"]
BUILDS = {
    "speed": "Float, GCC, -O3 -march=native",
    "speed_double": "Double, GCC, -O3 -march=native",
    "speed_o2": "Float, GCC, -O2 -march=native",
    "speed_clang": "Float, Clang, -O3 -march=native",
    "speed_portable": "Float, GCC, -O2 with no -march",
    "speed_clang_portable": "Float, Clang, -O2 with no -march",
}


def table(title, head, rows):
    print(f"\n{title}\n")
    for row in [head, ["---"] * len(head), *rows]:
        print("| " + " | ".join(row) + " |")


def figure(number):
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def quickest(path):
    """The quickest run of each benchmark, by its name's first three parts. Other work only ever adds time."""
    runs = [run for run in json.loads(path.read_text())["benchmarks"] if run["run_type"] == "iteration"]
    runs = sorted((run for run in runs if not run.get("error_occurred")), key=lambda run: -run["real_time"])
    return {tuple(run["name"].split("/")[:3]): run for run in runs}


def read(path):
    """{group: {task: {entry: its nanoseconds}}}"""
    times = defaultdict(lambda: defaultdict(dict))
    for (group, task, entry), run in quickest(path).items():
        times[group][task][entry] = run["real_time"]
    return times


def lines_of(path):
    """{a line's first word: its numbers}"""
    return {name: [float(cell) for cell in cells] for name, *cells in map(str.split, path.read_text().splitlines())}


def widths(shape):
    return [int(width) for width in shape.split("-")]


def fastest(entries, *libraries):
    return min((time for name, time in entries.items() if name.startswith(libraries)), default=float("nan"))


def show_speed(title, times, in_full):
    peak = times.pop("core", None)
    models = times.pop("models", None)
    shapes = sorted(times, key=widths)

    def by_task(heading, cell):
        rows = [[shape] + [cell(times[shape][task]) if times[shape][task] else "" for task in TASKS] for shape in shapes]
        table(heading, ["Shape", *TASKS], rows)

    def ratio(entries):
        ours, peer = entries["neurite"], fastest(entries, "Eigen", "FANN", "ONNX")
        return f"**{peer / ours:.2f}** ({figure(ours)} / {figure(peer)})"

    by_task(f"{title}: times faster than the fastest peer (neurite's ns for a row / the peer's)", ratio)
    if not in_full:
        return
    by_task("FANN's ns for a row", lambda entries: figure(fastest(entries, "FANN")))
    runtime = [[shape] + [figure(fastest(times[shape][task], "ONNX")) for task in ("one sample", "batch")] for shape in shapes]
    table("ONNX Runtime's ns for a row (nan if it was not installed)", ["Shape", "one sample", "batch"], runtime)
    by_task("The time with dynamic widths, over that with static ones", lambda e: f"{e['dynamic'] / e['neurite']:.2f}")
    if peak:
        rows = []
        for shape in shapes:
            products = [a * b for a, b in zip(widths(shape), widths(shape)[1:])]
            work = {"batch": 2 * sum(products), "gradient": 6 * sum(products) - 2 * products[0]}
            rates = [work[task] / times[shape][task]["neurite"] for task in work]
            rows.append([shape] + [f"{figure(rate)} ({rate * peak['peak']['flop']:.0%})" for rate in rates])
        heading = f"GFLOP/s in the products, of the core's peak of {figure(1 / peak['peak']['flop'])}"
        table(heading, ["Shape", "batch", "gradient"], rows)
    if models:
        show_models(models)


def show_models(times):
    shapes = sorted(times, key=widths)

    def cell(shape, name):
        return f"{figure(times[shape][name])} (**{times[shape][name] / times[shape]['static network']:.1f}**)"

    names = sorted(times[shapes[0]], key=times[shapes[0]].get)
    rows = [[name, *(cell(shape, name) for shape in shapes)] for name in names]
    table("One sample in ns, and over the static network's time", ["Through", *shapes], rows)


def show_dispatch(compiler, plain, native):
    """Static widths and then dynamic ones."""
    shapes = sorted((shape for shape in plain if shape[0].isdigit()), key=widths)

    def cell(shape, task):
        return " / ".join(f"{plain[shape][task][name] / native[shape][task][name]:.2f}" for name in ("neurite", "dynamic"))

    rows = [[shape, *(cell(shape, task) for task in TASKS)] for shape in shapes]
    table(f"{compiler}: the time at plain -O2 over that at -O3 -march=native, static / dynamic", ["Shape", *TASKS], rows)


def show_routes(times):
    yardsticks = ("plain loops", "one sample", "two networks", "examples, five times")
    rows = []
    for shape, tasks in sorted(times.items()):
        for task, entries in sorted(tasks.items()):
            ours, beside = sorted(entries, key=lambda name: name in yardsticks)
            rows.append([shape, task, ours, figure(entries[ours]), beside, figure(entries[beside]),
                         f"**{entries[ours] / entries[beside]:.2f}**"])
    table("Other routes, in ns for a row", ["Shape", "Task", "Route", "ns", "Beside", "Its ns", "Ratio"], rows)


def show_goal(runs):
    goals = ["1e-3", "1e-4", "1e-5"]
    seeds = defaultdict(list)
    for (name, *_), run in runs.items():
        seeds[name].append([run.get(goal, float("inf")) for goal in goals])
    times = {name: [statistics.median(each) for each in zip(*all_seeds)] for name, all_seeds in seeds.items()}
    rows = [[name, *(figure(t) if t < float("inf") else "–" for t in times[name])] for name in sorted(times, key=times.get)]
    best = map(min, zip(*(each for name, each in times.items() if name.startswith("neurite"))))
    ratios = [f"**{peer / ours:.1f}**" for peer, ours in zip(times["Eigen Levenberg-Marquardt"], best)]
    table("Milliseconds to a mean squared error", ["Trainer", *goals], [*rows, ["Eigen's over neurite's best", *ratios]])


def show_rows(runs):
    rows = []
    for count in 100, 2000, 100_000, 1_000_000:
        cells = [f"{count:,}"]
        for job, passes in ("training", 50), ("prediction", 1):
            one, two = (runs[job, executor, str(count)]["real_time"] for executor in ("serial", "openmp"))
            cells += [figure(one / count / passes), f"{one / two:.2f}"]
        rows.append([*cells, figure(runs["training", "serial", str(count)]["bytes"] / 1024)])
    head = ["Rows", "Training, ns", "Gain from OpenMP", "Prediction, ns", "Gain from OpenMP", "KiB beyond the packed rows"]
    table("10-32-1 as the rows grow: the time for a row on one thread, and the gain from a second", head, rows)


def show_tables(runs):
    read_at = {digits: runs["reading", "numbers", digits] for digits in ("3", "6", "16")}
    rows = [[digits, figure(1e3 * run["bytes"] / run["real_time"])] for digits, run in read_at.items()]
    table("Parsing CSV", ["Digits in a number", "MB/s"], rows)
    models = {"default": runs["pruning", "concrete", "0"], "pruned": runs["pruning", "concrete", "1"]}
    rows = [[name, figure(run["units"]) if run["units"] else "a mix", figure(run["error"]), figure(run["real_time"])]
            for name, run in models.items()]
    table("Pruning on the concrete table", ["Model", "Hidden units", "Held-out RMSE", "ns for one sample"], rows)
    one, two = (runs["fitting", "concrete", threads]["real_time"] / 1e9 for threads in "12")
    table("`fit` on the concrete table", ["One thread, s", "Two, s", "Gain"], [[figure(one), figure(two), f"{one / two:.2f}"]])


def show_classic(runs, folder):
    def row(job, run, peer, seconds, errors=""):
        ours = run["real_time"] / 1e6
        return [job, figure(ours), peer, figure(1e3 * seconds), f"**{1e3 * seconds / ours:.1f}**", errors]

    rows = [row("RBF prediction", runs["rbf", "prediction", "500"], "SciPy", float((folder / "scipy.txt").read_text()))]
    for rule, (seconds, error) in lines_of(folder / "r.txt").items() if (folder / "r.txt").exists() else ():
        run = runs["map", rule, "20"]
        rows.append(row(f"Kohonen map, {rule}", run, "R's kohonen", seconds, f"{run['error']:.3f} / {error:.3f}"))
    head = ["Job", "neurite, ms", "Peer", "Its ms", "Times faster", "Quantisation error, neurite's / its"]
    table("The classical networks", head, rows)


def main(folder):
    for name, title in BUILDS.items():
        if (path := folder / f"{name}.json").exists():
            show_speed(title, read(path), name in ("speed", "speed_double"))
    for compiler, plain, native in ("GCC", "speed_portable", "speed"), ("Clang", "speed_clang_portable", "speed_clang"):
        paths = [folder / f"{name}.json" for name in (plain, native)]
        if all(path.exists() for path in paths):
            show_dispatch(compiler, *map(read, paths))
    if (path := folder / "pytorch.txt").exists():
        rows = [[shape, *map(figure, times)] for shape, times in lines_of(path).items()]
        table("PyTorch's ns for a row", ["Shape", *TASKS[:4]], rows)
    if (path := folder / "routes.json").exists():
        show_routes(read(path))
    if (path := folder / "goal.json").exists():
        show_goal(quickest(path))
    if (path := folder / "jobs.json").exists():
        runs = quickest(path)
        show_rows(runs)
        show_tables(runs)
        show_classic(runs, folder)


if __name__ == "__main__":
    main(pathlib.Path(sys.argv[1]))
