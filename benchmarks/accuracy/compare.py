"""compare.py PROGRAM DATA: nn::fit with no settings, beside CatBoost's defaults and PROBEN1's published errors."""

import concurrent.futures
import functools
import os
import pathlib
import subprocess
import sys
import tempfile
import time

import catboost
import numpy as np
import pandas as pd

sys.path.append(str(pathlib.Path(__file__).parents[1]))
from report import table  # noqa: E402

FOLDS = 4
ROWS_FOR_ONE_FOLD = 2500
STUDENT_UNITS = 16


def geometric_mean(ratios):
    return float(np.exp(np.mean(np.log(ratios))))


def by_neurite(program, targets, training, new, units=0, directions=()):
    """The predictions, the CPU seconds of the whole program, and the nanoseconds that it took for one sample."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [f"{folder}/training.csv", f"{folder}/new.csv"]
        training.to_csv(paths[0], index=False)
        new.to_csv(paths[1], index=False)
        start = os.times()
        printed = subprocess.run([program, ",".join(targets), *paths, str(units), *map(",".join, directions)], check=True,
                                 stdout=subprocess.PIPE)
        seconds = sum(os.times()[2:4]) - sum(start[2:4])
        return pd.read_csv(paths[1] + ".out"), seconds, float(printed.stdout)


def by_catboost(target, training, new):
    """The predictions under neurite's names, and the CPU seconds."""
    x = training.drop(columns=target)
    texts = [name for name in x if not pd.api.types.is_numeric_dtype(x[name])]
    blanks = {name: "" for name in texts}
    settings = {"cat_features": texts, "thread_count": 1, "verbose": 0, "allow_writing_files": False}
    start = time.process_time()
    if pd.api.types.is_numeric_dtype(training[target]):
        peer = catboost.CatBoostRegressor(**settings).fit(x.fillna(blanks), training[target])
        out = pd.DataFrame({target: peer.predict(new[x.columns].fillna(blanks))})
    else:
        peer = catboost.CatBoostClassifier(**settings).fit(x.fillna(blanks), training[target])
        out = pd.DataFrame(peer.predict_proba(new[x.columns].fillna(blanks)), columns=peer.classes_).add_prefix("p_")
    return out, time.process_time() - start


def splits_of(data):
    """Row i is tested in fold i mod 4, and a large table has one fold. So that both models answer every row, a tested
    cell that the training rows give no meaning to becomes their commonest value."""
    for fold in range(FOLDS if len(data) <= ROWS_FOR_ONE_FOLD else 1):
        new = data.iloc[fold::FOLDS].copy()
        training = data.drop(new.index)
        for name, cells in training.iloc[:, :-1].items():
            is_number = pd.api.types.is_numeric_dtype(cells) & new[name].notna()
            new[name] = new[name].where(is_number | new[name].isin(cells), cells.mode()[0])
        yield training, new


def error_of(parts, truth):
    """The RMSE, or the root Brier score."""
    outputs = pd.concat(parts).reindex(columns=truth.columns).fillna(0).to_numpy(float)
    return np.sqrt(((outputs - truth.to_numpy(float)) ** 2).sum(axis=1).mean())


def score_table(program, data):
    target = data.columns[-1]
    splits = list(splits_of(data))
    ours, seconds, nanoseconds = zip(*(by_neurite(program, [target], *split) for split in splits))
    theirs, their_seconds = zip(*(by_catboost(target, *split) for split in splits))
    observed = pd.concat(new[target] for _, new in splits)
    numbers = pd.api.types.is_numeric_dtype(observed)
    truth = observed.to_frame() if numbers else pd.get_dummies(observed, prefix="p")
    error = error_of(ours, truth)
    score = {"ratio": error / error_of(theirs, truth), "seconds": sum(seconds), "their seconds": sum(their_seconds),
             "µs": np.median(nanoseconds) / 1000}
    if numbers:
        y, low, high = (pd.concat(ours)[target + ending].to_numpy() for ending in ("", "_low", "_high"))
        score["coverage"] = np.mean((low <= observed) & (observed <= high))
        score["width"] = np.mean(high - low) / (2 * np.quantile(abs(observed - y), score["coverage"]))
        small = [by_neurite(program, [target], *split, STUDENT_UNITS)[0] for split in splits]
        score["student"] = error_of(small, truth) / error
    return score


def compare_suite(program, folder):
    paths = [path for path in sorted(folder.glob("suite/*.csv")) if path.stem != "peers"]
    read = {path.stem: pd.read_csv(path, keep_default_na=False, na_values=[""]) for path in paths}
    with concurrent.futures.ProcessPoolExecutor() as pool:  # A table for each core.
        scores = pd.DataFrame(pool.map(functools.partial(score_table, program), read.values()), index=list(read))
    headings = {"ratio": "Error over CatBoost's", "seconds": "CPU s", "their seconds": "CatBoost's", "µs": "µs a sample",
                "coverage": "90% interval covers", "width": "Its width over a constant one's",
                "student": f"Error of {STUDENT_UNITS} units over the full model's"}
    scores = scores[list(headings)]
    cells = lambda row: ["" if np.isnan(value) else f"{value:.3g}" for value in row]  # noqa: E731
    rows = [[name, *cells(row)] for name, row in scores.iterrows()]
    table("Tables with no settings", ["Table", *headings.values()],
          [*rows, ["Median", *cells(scores.median())]])
    rows = [[f"All {len(scores)}", f"{scores.ratio.median():.3f}", f"{geometric_mean(scores.ratio):.3f}",
             str((scores.ratio < 1).sum()), f"{scores.ratio.max():.2f}",
             f"{scores.seconds.sum():.0f} / {scores['their seconds'].sum():.0f}"]]
    table("Error over CatBoost's", ["Tables", "Median", "Geometric mean", "Ahead on", "Worst", "CPU s, ours / its"], rows)


def score_proben(program, path):
    """100 times the test rows' mean squared error, after fitting to the training and validation rows."""
    sizes = {key: int(value) for key, value in (line.split("=") for line in path.read_text().splitlines()[:7])}
    cells = np.loadtxt(path, skiprows=7)
    inputs, test = sizes["bool_in"] + sizes["real_in"], sizes["test_examples"]
    data = pd.DataFrame(cells[:, :inputs]).add_prefix("x")
    truth = cells[:, inputs:]
    if sizes["bool_out"] > 1:
        targets, columns = ["class"], [f"p_c{k}" for k in range(truth.shape[1])]
        data["class"] = [f"c{k}" for k in truth.argmax(1)]
    else:
        targets = columns = [f"y{k}" for k in range(truth.shape[1])]
        data[targets] = truth
    out = by_neurite(program, targets, data[:-test], data[-test:])[0]
    return 100 * ((out.reindex(columns=columns, fill_value=0).to_numpy() - truth[-test:]) ** 2).mean()


def compare_proben(program, folder):
    published = pd.read_csv(folder / "proben1/published_results.csv").query("network == 'noshortcut'")
    theirs = published.set_index("dataset").test_mean
    ours = {path.stem: score_proben(program, path) for path in sorted(folder.glob("proben1/*.dt"))}
    rows = [[name, f"{error:.2f}", f"{theirs[name]:.2f}"] for name, error in ours.items()]
    rows.append(["neurite's over it, geometric mean", "", f"**{geometric_mean([ours[n] / theirs[n] for n in ours]):.3f}**"])
    table("PROBEN1: 100 times the mean squared test error", ["Set", "neurite", "Published"], rows)


if __name__ == "__main__":
    compare_suite(sys.argv[1], pathlib.Path(sys.argv[2]))
    compare_proben(sys.argv[1], pathlib.Path(sys.argv[2]))
