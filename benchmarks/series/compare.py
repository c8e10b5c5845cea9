"""compare.py FIT_SERIES DATA [plants | forecasts]: prints the tables of docs/series.md.

FIT_SERIES is the example of that name, which is run with no settings, and DATA holds plants/ and series/. The forecasts
need Rscript and R's forecast package.
"""

import csv
import io
import math
import pathlib
import resource
import statistics
import subprocess
import sys
import tempfile

HISTORY = 50
HORIZON = 12
# The training record, the test, its unit and how many of those are in a volt, and the best published network's RMSE.
PLANTS = [
    ("Silverbox", "silverbox", "test", "mV", 1000, 0.23),
    ("Silverbox, arrow", "silverbox", "arrow", "mV", 1000, 0.74),
    ("Wiener-Hammerstein", "wiener_hammerstein", "test", "mV", 1000, 0.241),
    ("Cascaded tanks", "tanks", "test", "V", 1, 0.306),
]
# The file, whether it has a header, and the steps in a year, which nnetar is told and neurite is not.
SERIES = [("monthly-sunspots.csv", True, 12), ("sunspot.year.csv", True, 1), ("santafe-laser.txt", False, 1)]


def run(*command):
    """What a command prints, and its CPU seconds."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([str(word) for word in command], text=True, capture_output=True)
    if done.returncode != 0:
        sys.exit(done.stderr)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return done.stdout, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def columns(text):
    rows = list(csv.DictReader(io.StringIO(text)))
    return {name: [float(row[name]) for row in rows] for name in rows[0]}


def rmse(predicted, truth):
    return math.sqrt(statistics.fmean((a - b) ** 2 for a, b in zip(predicted, truth, strict=True)))


def write_values(path, values):
    path.write_text("".join(f"{value}\n" for value in ["value", *values]))
    return path


def plants(program, data, folder):
    print("| Free-run RMSE | Linear | neurite | Its CPU seconds | Best published network |\n|---|---|---|---|---|")
    seconds = {}
    for title, plant, test, unit, per_volt, published in PLANTS:
        models = [folder / f"{plant}_linear.json", folder / f"{plant}.json"]
        if plant not in seconds:
            fit = [program, data / f"plants/{plant}_train.csv", "--target", "y", "--save"]
            run(*fit, models[0], "--effort", 0)
            seconds[plant] = run(*fit, models[1])[1]
        record = data / f"plants/{plant}_{test}.csv"
        truth = columns(record.read_text())["y"][HISTORY:]
        errors = []
        for model in models:
            printed = run(program, "--load", model, "--simulate", record, "--history", HISTORY)[0]
            errors.append(per_volt * rmse(columns(printed)["y"][HISTORY:], truth))
        print(f"| {title}, {unit} | {errors[0]:.3g} | {errors[1]:.3g} | {seconds[plant]:.0f} | {published} |", flush=True)


def our_forecasts(program, folder, values, origins):
    """The forecasts from each origin, end to end, by a model of the values before the first."""
    model = folder / "model.json"
    run(program, write_values(folder / "known.txt", values[: origins[0]]), "--target", "value", "--save", model)
    made = {"value": [], "value_low": [], "value_high": []}
    for origin in origins:
        rows = write_values(folder / "rows.txt", values[:origin] + ["NA"] * HORIZON)
        for name, column in columns(run(program, "--load", model, "--simulate", rows)[0]).items():
            made[name] += column[origin:]
    return made


def forecasts(program, data, folder):
    given = []
    for name, header, frequency in SERIES:
        lines = (data / "series" / name).read_text().split()[header:]
        path = write_values(folder / f"{pathlib.Path(name).stem}.csv", [line.split(",")[-1] for line in lines])
        given.append(f"{path}:{frequency}")
    run("Rscript", pathlib.Path(__file__).with_name("peers.R"), folder, HORIZON, *given)
    print(f"| Series | RMSE {HORIZON} steps ahead | Over nnetar's | Over an autoregression's | "
          f"The same over steps 1 to {HORIZON} | Within 90% intervals |\n|---|---|---|---|---|---|")
    table = []
    for path in sorted(folder.glob("*.peers.csv"), key=lambda each: each.name.lower()):
        name = path.name.removesuffix(".peers.csv")
        values = columns((folder / f"{name}.csv").read_text())["value"]
        peers = columns(path.read_text())
        origins = [int(origin) for origin in peers["origin"][::HORIZON]]
        truth = [value for origin in origins for value in values[origin : origin + HORIZON]]
        ours = our_forecasts(program, folder, values, origins)
        last, every = slice(HORIZON - 1, None, HORIZON), slice(None)
        ratios = [rmse(ours["value"][steps], truth[steps]) / rmse(peers[peer][steps], truth[steps])
                  for steps in (last, every) for peer in ("nnetar", "linear")]
        within = statistics.fmean(low <= y <= high for low, y, high in zip(ours["value_low"], truth, ours["value_high"]))
        table.append([*ratios, within])
        print_row(name, f"{rmse(ours['value'][last], truth[last]):.4g}", table[-1])
    *ratios, within = zip(*table)
    print_row("Geometric mean", "", [*map(statistics.geometric_mean, ratios), statistics.fmean(within)])


def print_row(name, error, cells):
    print("| {} | {} | {:.2f} | {:.2f} | {:.2f}, {:.2f} | {:.0%} |".format(name, error, *cells), flush=True)


def main(program, data, *parts):
    for part in parts or ("plants", "forecasts"):
        with tempfile.TemporaryDirectory() as folder:
            {"plants": plants, "forecasts": forecasts}[part](program, pathlib.Path(data), pathlib.Path(folder))
        print()


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) >= 3 else sys.exit(__doc__)
