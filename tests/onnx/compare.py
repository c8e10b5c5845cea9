"""compare.py DRIVER: checks exported files with onnx.checker, and both directions against ONNX Runtime."""

import pathlib
import subprocess
import sys
import tempfile

import numpy as np
import onnx
import onnxruntime

import drawn
import spellings

onnxruntime.set_default_logger_severity(3)

DRAWS = 2000
STANDS_FOR_NAN = -12345


def runtime_outputs(path, x):
    """The outputs side by side, for rows that hold the inputs side by side."""
    session = onnxruntime.InferenceSession(path)
    shapes = [[length if isinstance(length, int) else -1 for length in each.shape] for each in session.get_inputs()]
    scalar = np.float64 if "double" in session.get_inputs()[0].type else np.float32
    batch = len(x) if -1 in shapes[0] else np.prod(shapes[0]) // x.shape[1]
    results = []
    for rows in np.split(x.astype(scalar), len(x) // batch):
        parts = np.split(rows, np.cumsum([abs(np.prod(shape)) for shape in shapes[:-1]], dtype=int), axis=1)
        feed = {each.name: part.reshape(shape) for each, part, shape in zip(session.get_inputs(), parts, shapes)}
        results.append(np.hstack([y.reshape(batch, -1) for y in session.run(None, feed)]))
    return np.vstack(results)


def mismatch(found, expected, tolerance):
    """Each number is held to the tolerance, times the lesser of its size and its column's range if that is over 1."""
    if found.shape != expected.shape or (np.isnan(found) != np.isnan(expected)).any():
        return f"gives\n{found}\nin place of\n{expected}"
    size = np.maximum(1, np.minimum(abs(expected), np.nanmax(expected, 0) - np.nanmin(expected, 0)))
    gap = np.nanmax(abs(found - expected) / size)
    return None if gap <= tolerance else f"differs by {gap:.2g}"


def check_exports(driver, folder):
    subprocess.run([driver, "export", folder], check=True)
    expected = {path: np.load(path.with_suffix(".y.npy")) for path in sorted(folder.glob("*.onnx"))}
    for path, y in expected.items():
        onnx.checker.check_model(path, full_check=True)
        tolerance = 1e-9 if path.stem.endswith("double") and "gelu" not in path.stem else 1e-5
        yield f"export {path.stem}", mismatch(runtime_outputs(path, np.load(path.with_suffix(".x.npy"))), y, tolerance)
        path.with_suffix(".y.npy").unlink()
        onnx.save(onnx.shape_inference.infer_shapes(onnx.load(path)), path, save_as_external_data=True,
                  location=path.name + ".data", size_threshold=100)
    subprocess.run([driver, "run", folder], check=True)
    for path, y in expected.items():
        yield f"load back {path.stem}", loaded_mismatch(path, y, 0)


def loaded_mismatch(path, expected, tolerance):
    if not path.with_suffix(".y.npy").exists():
        return path.with_suffix(".txt").read_text()
    return mismatch(np.load(path.with_suffix(".y.npy")), expected, tolerance)


def check_imports(driver, folder):
    rows = np.random.default_rng(2).normal(0, 2, (32, 4))
    cases = {folder / f"{name}.onnx": (model, expected) for name, model, expected in spellings.cases()}
    for path, (model, _) in cases.items():
        onnx.save(model, path)
        origin = spellings.weights()["origin"] if path.stem == "far_origin" else 0
        np.save(path.with_suffix(".x.npy"), (rows + origin).astype(np.float32))
    subprocess.run([driver, "run", folder], check=True)
    for path, (_, expected) in cases.items():
        note = path.with_suffix(".txt").read_text()
        failure = None if expected is None or expected in note else f"gives {note}"
        if not isinstance(expected, spellings.Refused):
            failure = failure or loaded_mismatch(path, runtime_outputs(path, np.load(path.with_suffix(".x.npy"))), 1e-5)
        yield f"import {path.stem}", failure


def check_drawn_imports(driver, folder, seeds=range(DRAWS)):
    """An output is ONNX Runtime's, to within what rounding can explain. Only a graph that mixes rows may be refused."""
    graphs = {folder / f"{seed}.onnx": drawn.Graph(seed) for seed in seeds}
    inputs = {path: graph.rows() for path, graph in graphs.items()}
    for path, graph in graphs.items():
        onnx.save(graph.model(), path)
        np.save(path.with_suffix(".x.npy"), np.nan_to_num(inputs[path], nan=STANDS_FOR_NAN))
    subprocess.run([driver, "run", folder], check=True)
    for path, graph in graphs.items():
        if path.with_suffix(".y.npy").exists():
            yield f"drawn {path.stem}", drawn_mismatch(graph, path, inputs[path])
        else:
            refusal = path.with_suffix(".txt").read_text()
            yield f"drawn {path.stem}", None if graph.mixes_rows and "across the rows" in refusal else refusal


def drawn_mismatch(graph, path, x):
    found, theirs = np.load(path.with_suffix(".y.npy")), runtime_outputs(path, x)
    true, spread, overflows = graph.expected(x)

    def agrees(a, b):
        with np.errstate(invalid="ignore"):
            return (abs(a - b) <= 8 * spread + 1e-5 * np.maximum(1, abs(b))) | (np.isnan(a) & np.isnan(b))

    # Where ONNX Runtime strays from the operators' own formulas, those decide.
    wrong = ~(agrees(found, theirs) | (agrees(found, true) & ~agrees(theirs, true)))
    for row, column in np.argwhere(wrong & ~overflows[:, None])[:1]:
        return f"output {column} for {x[row]} is {found[row, column]}, in place of {theirs[row, column]}"
    return None


def main(driver):
    results = []
    for check in check_exports, check_imports, check_drawn_imports:
        with tempfile.TemporaryDirectory() as folder:
            results += check(driver, pathlib.Path(folder))
    failures = [f"{name}: {failure}" for name, failure in results if failure]
    print(f"{len(results) - len(failures)} of {len(results)} checks passed.", *failures, sep="\n")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
