"""predict_table.py MODEL.onnx ROWS.csv PREDICTED.csv: whether ONNX Runtime, with no help from neurite but the file's
metadata, predicts for a table what fit_table did."""

import csv
import json
import sys

import numpy as np
import onnx
import onnxruntime

model, rows, predicted = sys.argv[1:]
onnx.checker.check_model(model, full_check=True)
session = onnxruntime.InferenceSession(model)
columns = json.loads(session.get_modelmeta().custom_metadata_map["neurite"])["columns"]


def raw_value(column, cell):
    if column["type"] != "text":
        return float(cell)
    categories = column["categories"]
    return categories.index(cell) if cell in categories else len(categories)


x = [[raw_value(column, row[column["name"]]) for column in columns] for row in csv.DictReader(open(rows))]
found = session.run(None, {"input": np.array(x, np.float64)})[0][:, 0]
expected = np.loadtxt(predicted, delimiter=",", skiprows=1, usecols=0)
np.testing.assert_allclose(found, expected, rtol=0, atol=1e-5 * np.ptp(expected))
