"""monotonic.py PROGRAM DATA: nn::fit with increasing and decreasing columns, beside CatBoost and LightGBM under the same
constraints and otherwise with their defaults."""

import concurrent.futures
import functools
import pathlib
import sys

import catboost
import lightgbm
import numpy as np
import pandas as pd

from compare import by_neurite, splits_of, table

# The columns that are increasing, and those that are decreasing.
DIRECTIONS = {
    "auto": (["year"], ["displacement", "horsepower", "weight"]),
    "concrete": (["cement", "age"], ["water"]),
    "car_prices": (["Cylinder"], ["Mileage"]),
    "yacht": (["x6"], []),
    "power": ([], ["x1", "x2"]),
}


def by_peers(directions, training, new):
    x, y = training.iloc[:, :-1], training.iloc[:, -1]
    signs = [(name in directions[0]) - (name in directions[1]) for name in x]
    peers = {
        "CatBoost": catboost.CatBoostRegressor(monotone_constraints=signs, thread_count=1, verbose=0,
                                               allow_writing_files=False).fit(x, y),
        "LightGBM": lightgbm.train({"monotone_constraints": signs, "num_threads": 1, "verbose": -1},
                                   lightgbm.Dataset(x, y)),
    }
    return {name: peer.predict(new[x.columns]) for name, peer in peers.items()}


def errors_on(program, folder, name):
    """Each model's RMSE over the folds."""
    data = pd.read_csv(folder / f"suite/{name}.csv")
    target = data.columns[-1]
    errors = []
    for training, new in splits_of(data):
        ours = by_neurite(program, [target], training, new, directions=DIRECTIONS[name])[0][target].to_numpy()
        predicted = pd.DataFrame({"neurite": ours, **by_peers(DIRECTIONS[name], training, new)})
        errors.append(predicted.sub(new[target].to_numpy(), axis=0))
    return np.sqrt((pd.concat(errors) ** 2).mean(skipna=False))


if __name__ == "__main__":
    with concurrent.futures.ProcessPoolExecutor() as pool:  # A table for each core.
        score = functools.partial(errors_on, sys.argv[1], pathlib.Path(sys.argv[2]))
        scores = pd.DataFrame(pool.map(score, DIRECTIONS), index=list(DIRECTIONS))
    ratios = scores.neurite / scores[["CatBoost", "LightGBM"]].min(axis=1)
    rows = [[name, *(f"{error:.4g}" for error in row), f"{ratios[name]:.3f}"] for name, row in scores.iterrows()]
    table("RMSE with increasing and decreasing columns", ["Table", *scores, "Over the better peer's"],
          [*rows, ["Median", "", "", "", f"**{ratios.median():.3f}**"]])
