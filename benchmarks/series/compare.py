"""compare.py FIT_SERIES DATA [plants | forecasts | m3]: prints the tables of docs/series.md.

FIT_SERIES is the example of that name, which is run with no settings, and DATA holds plants/, series/ and m3/. The forecasts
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

HORIZON = 12
SEEDS = range(1, 6)
# The training records, the test, its rows of history, what its errors are multiplied by, and the best published
# network's RMSE.
PLANTS = [
    ("Silverbox, mV", ["silverbox"], "silverbox_test", 50, 1000, 0.23),
    ("Silverbox, arrow, mV", ["silverbox"], "silverbox_arrow", 50, 1000, 0.74),
    ("Wiener-Hammerstein, mV", ["wiener_hammerstein"], "wiener_hammerstein_test", 50, 1000, 0.241),
    ("Cascaded tanks, V", ["tanks"], "tanks_test", 50, 1, 0.306),
    ("Positioning system (EMPS), mm", ["emps"], "emps_test", 20, 1, ""),
    ("Coupled drives, first record", ["ced1", "ced2"], "ced1_test", 10, 1, ""),
    ("Coupled drives, second record", ["ced1", "ced2"], "ced2_test", 10, 1, ""),
    ("Heating, °C", ["heating"], "heating_test", 20, 1, ""),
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
    return {name: [float(row[name]) for row in rows] for name in rows[0] if name != "date"}


def rmse(predicted, truth):
    return math.sqrt(statistics.fmean((a - b) ** 2 for a, b in zip(predicted, truth, strict=True)))


def write_values(path, values):
    path.write_text("".join(f"{value}\n" for value in ["value", *values]))
    return path


def covered(made, name, truth, first=0):
    return [low <= y <= high for low, y, high in zip(made[f"{name}_low"][first:], truth, made[f"{name}_high"][first:])]


def fit_plant(program, data, folder, records):
    """The linear model and one for each seed, and the median CPU seconds of those."""
    rows = [f"{name},{line}" for name in records for line in (data / f"plants/{name}_train.csv").read_text().split()[1:]]
    (folder / "train.csv").write_text("\n".join(["record,u,y", *rows]))
    fit = [program, folder / "train.csv", "--target", "y", "--groups", "record", "--save"]
    models = [folder / f"{records[0]}_{seed}.json" for seed in ("linear", *SEEDS)]
    run(*fit, models[0], "--effort", 0)
    return models, statistics.median(run(*fit, model, "--seed", seed)[1] for model, seed in zip(models[1:], SEEDS))


def plants(program, data, folder):
    print("| Free-run RMSE | Linear | neurite | Its range | 90% intervals cover | CPU seconds | Best published network |")
    print("|---|---|---|---|---|---|---|")
    fitted = {}
    for title, records, test, history, factor, published in PLANTS:
        if records[0] not in fitted:
            fitted[records[0]] = fit_plant(program, data, folder, records)
        models, seconds = fitted[records[0]]
        record = data / f"plants/{test}.csv"
        truth = columns(record.read_text())["y"][history:]
        runs = [columns(run(program, "--load", model, "--simulate", record, "--history", history)[0]) for model in models]
        linear, *errors = [factor * rmse(made["y"][history:], truth) for made in runs]
        within = statistics.median(statistics.fmean(covered(made, "y", truth, history)) for made in runs[1:])
        print(f"| {title} | {linear:.3g} | {statistics.median(errors):.3g} | {min(errors):.3g} to {max(errors):.3g} | "
              f"{within:.0%} | {seconds:.0f} | {published} |", flush=True)


def m3(program, data, folder):
    """The mean absolute scaled error (Hyndman and Koehler 2006) on the rows that have the peers' forecasts."""
    by_name = {}
    for row in csv.DictReader((data / "m3/sample.csv").open()):
        by_name.setdefault(row["series"], []).append(row)
    errors, within = {"neurite": [], "theta": [], "ets": [], "nnetar": []}, []
    for rows in by_name.values():
        season, future = int(rows[0]["season"]), [row for row in rows if row["theta"]]
        past = [float(row["y"]) for row in rows if not row["theta"]]
        months = [12 // season * step for step in range(len(past))]
        lines = [f"{1950 + month // 12}-{month % 12 + 1:02}-01,{y}" for month, y in zip(months, past)]
        (folder / "past.csv").write_text("\n".join(["date,y", *lines]))
        ours = columns(run(program, folder / "past.csv", "--target", "y", "--forecast", len(future))[0])
        truth = [float(row["y"]) for row in future]
        scale = statistics.fmean(abs(a - b) for a, b in zip(past[season:], past))
        for method, all_errors in errors.items():
            made = ours["y"] if method == "neurite" else [float(row[method]) for row in future]
            all_errors.append(statistics.fmean(abs(a - b) for a, b in zip(made, truth)) / scale)
        within += covered(ours, "y", truth)
    print("|", " | ".join(errors), "| Our 90% intervals cover |\n|---|---|---|---|---|")
    print("|", " | ".join(f"{statistics.fmean(each):.3f}" for each in errors.values()), f"| {statistics.fmean(within):.0%} |")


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
        within = statistics.fmean(covered(ours, "value", truth))
        table.append([*ratios, within])
        print_row(name, f"{rmse(ours['value'][last], truth[last]):.4g}", table[-1])
    *ratios, within = zip(*table)
    print_row("Geometric mean", "", [*map(statistics.geometric_mean, ratios), statistics.fmean(within)])


def print_row(name, error, cells):
    print("| {} | {} | {:.2f} | {:.2f} | {:.2f}, {:.2f} | {:.0%} |".format(name, error, *cells), flush=True)


def main(program, data, *parts):
    for part in parts or ("plants", "forecasts", "m3"):
        with tempfile.TemporaryDirectory() as folder:
            {"plants": plants, "forecasts": forecasts, "m3": m3}[part](program, pathlib.Path(data), pathlib.Path(folder))
        print()


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) >= 3 else sys.exit(__doc__)
