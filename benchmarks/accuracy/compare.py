"""compare.py PROGRAM DATA: nn::fit with no settings, beside scikit-learn's defaults and PROBEN1's published errors."""

import pathlib
import subprocess
import sys
import tempfile
import time
import warnings

import numpy as np
import pandas as pd
from sklearn import ensemble, model_selection, neural_network, preprocessing

sys.path.append(str(pathlib.Path(__file__).parents[1]))
from report import table  # noqa: E402

# Each table's target, and the columns that a person would keep from the peers. neurite is given them all.
TABLES = {
    "concrete": ("strength", []),
    "Auto": ("mpg", ["name"]),
    "CPS85": ("wage", ["rownames"]),
    "winequality-red": ("quality", []),
    "penguins": ("species", []),
    "iris": ("Species", ["rownames"]),
}
PEERS = {
    "MLP": (neural_network.MLPRegressor, neural_network.MLPClassifier),
    "Random forest": (ensemble.RandomForestRegressor, ensemble.RandomForestClassifier),
    "Boosting": (ensemble.HistGradientBoostingRegressor, ensemble.HistGradientBoostingClassifier),
}


def geometric_mean(ratios):
    return float(np.exp(np.mean(np.log(ratios))))


def by_neurite(program, targets, training, new):
    """The predictions, and the seconds of fitting."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [f"{folder}/training.csv", f"{folder}/new.csv"]
        training.to_csv(paths[0], index=False)
        new.to_csv(paths[1], index=False)
        seconds = subprocess.run([program, ",".join(targets), *paths], check=True, stdout=subprocess.PIPE).stdout
        return pd.read_csv(paths[1] + ".out"), float(seconds)


def by_peer(kinds, x, y, training, held):
    """On one-hot, standardised data, with medians for missing numbers."""
    x = x.fillna(x.iloc[training].median())
    x = preprocessing.StandardScaler().fit(x.iloc[training]).transform(x)
    classifies = y.dtype == object
    mean, spread = (None, None) if classifies else (y.iloc[training].mean(), y.iloc[training].std())
    start = time.perf_counter()
    peer = kinds[classifies](random_state=0).fit(x[training], (y if classifies else (y - mean) / spread).iloc[training])
    seconds = time.perf_counter() - start
    return (peer.predict_proba(x[held]) if classifies else peer.predict(x[held])[:, None] * spread + mean), seconds


def folds_of(data, target):
    """The rows to train on and to hold out, and the right outputs for the latter."""
    y = data[target]
    truth = (pd.get_dummies(y) if y.dtype == object else y.to_frame()).to_numpy(float)
    for training, held in model_selection.KFold(4, shuffle=True, random_state=0).split(data):
        yield training, held, truth[held]


def cross_validate(data, target, predict):
    """The RMSE or the root Brier score, and the seconds of fitting."""
    squares = seconds = 0
    for training, held, truth in folds_of(data, target):
        outputs, taken = predict(training, held)
        squares += ((outputs - truth) ** 2).sum()
        seconds += taken
    return np.sqrt(squares / len(data)), seconds


def score_neurite(program, data, target):
    def predict(training, held):
        out, seconds = by_neurite(program, [target], data.iloc[training], data.iloc[held])
        columns = [f"p_{label}" for label in sorted(set(data[target]))] if data[target].dtype == object else [target]
        return out[columns].to_numpy(), seconds

    return cross_validate(data, target, predict)


def score_peer(kinds, data, target, unwanted):
    x = pd.get_dummies(data.drop(columns=[target, *unwanted])).astype(float)
    return cross_validate(data, target, lambda training, held: by_peer(kinds, x, data[target], training, held))


def read_table(folder, name):
    return pd.read_csv(folder / "tables" / f"{name}.csv", sep=";" if "wine" in name else ",", na_values="?")


def compare_tables(program, folder):
    scores = []
    for name, (target, unwanted) in TABLES.items():
        data = read_table(folder, name)
        peers = [score_peer(kinds, data, target, unwanted) for kinds in PEERS.values()]
        scores.append([score_neurite(program, data, target), *peers])
    errors, seconds = np.moveaxis(np.array(scores), 2, 0)
    rows = [[name, *(f"{error:.4g}" for error in row)] for name, row in zip(TABLES, errors)]
    rows.append(["neurite's over it, geometric mean", "", *(f"**{geometric_mean(errors[:, 0] / e):.3f}**" for e in errors.T[1:])])
    rows.append(["Seconds to fit all 24", *(f"{total:.1f}" for total in seconds.sum(0))])
    table("RMSE, or root Brier score, in 4-fold cross-validation", ["Table", "neurite", *PEERS], rows)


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
    out, seconds = by_neurite(program, targets, data[:-test], data[-test:])
    return 100 * ((out.reindex(columns=columns, fill_value=0).to_numpy() - truth[-test:]) ** 2).mean(), seconds


def compare_proben(program, folder):
    published = pd.read_csv(folder / "proben1/published_results.csv").query("network == 'noshortcut'")
    theirs = published.set_index("dataset").test_mean
    ours = {path.stem: score_proben(program, path)[0] for path in sorted(folder.glob("proben1/*.dt"))}
    rows = [[name, f"{error:.2f}", f"{theirs[name]:.2f}"] for name, error in ours.items()]
    rows.append(["neurite's over it, geometric mean", "", f"**{geometric_mean([ours[n] / theirs[n] for n in ours]):.3f}**"])
    table("PROBEN1: 100 times the mean squared test error", ["Set", "neurite", "Published"], rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # The MLP's default of 200 epochs seldom converges, and it says so each time.
    compare_tables(sys.argv[1], pathlib.Path(sys.argv[2]))
    compare_proben(sys.argv[1], pathlib.Path(sys.argv[2]))
