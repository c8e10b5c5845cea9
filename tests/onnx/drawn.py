"""Small graphs drawn from the supported operators, with constants and inputs from 1e-9 to 1e12, and NaNs.

Each node is also a NumPy function. Run in double, with a float's rounding imitated at random after every node, those
tell how far two right answers may lie apart.
"""

import math

import numpy as np
import onnx

ROUNDING = 2.0 ** -23
# How far a runtime's own tanh and the like may be from the true value.
APPROXIMATION = 4e-7


def sigmoid(x):
    return np.exp(-np.logaddexp(0, -x))


def rectified(x, below):
    return np.where(x > 0, x, below)


def log_softmax(x):
    x = x - x.max(1, keepdims=True)
    return x - np.log(np.exp(x).sum(1, keepdims=True))


# An operator, its attributes, and its function.
EXACT = [
    ("Relu", {}, lambda x: np.maximum(x, 0)),
    ("LeakyRelu", {"alpha": 0.25}, lambda x: rectified(x, x / 4)),
    ("Abs", {}, np.abs),
    ("Neg", {}, np.negative),
    ("Identity", {}, lambda x: x),
]
APPROXIMATE = [
    ("Tanh", {}, np.tanh),
    ("Sigmoid", {}, sigmoid),
    ("Softplus", {}, lambda x: np.logaddexp(0, x)),
    ("Elu", {"alpha": 0.5}, lambda x: rectified(x, np.expm1(x) / 2)),
    ("Selu", {"alpha": 1.5, "gamma": 1.25}, lambda x: 1.25 * rectified(x, 1.5 * np.expm1(x))),
    ("Gelu", {}, lambda x: x * np.vectorize(math.erfc)(-x / math.sqrt(2)) / 2),
    ("HardSigmoid", {"alpha": 0.25}, lambda x: np.clip(x / 4 + 0.5, 0, 1)),
    ("Softmax", {}, lambda x: np.exp(log_softmax(x))),
    ("LogSoftmax", {}, log_softmax),
]
BINARY = [("Add", np.add), ("Sub", np.subtract), ("Mul", np.multiply), ("Max", np.maximum), ("Min", np.minimum)]
COMPARISONS = [("Greater", np.greater), ("LessOrEqual", np.less_equal), ("GreaterOrEqual", np.greater_equal)]


class Graph:
    """Its tensors are rows of some width. `mixes_rows` says that it may work across them, and so may be refused."""

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.nodes, self.constants, self.steps = [], {}, []
        self.widths = {"x": int(self.random.integers(1, 7))}
        self.last = "x"
        self.mixes_rows = False
        parts = [self.layer] * 3 + [self.with_constant] * 4 + [self.activation] * 2 + [
            self.pair, self.pair, self.clip, self.gather, self.concat, self.mask, self.comparison, self.normalisation,
            self.slopes, self.groups, self.shuffle]
        for _ in range(self.random.integers(1, 8)):
            self.choice(parts)(self.last if self.random.random() < 0.8 else self.choice(list(self.widths)))

    def choice(self, items):
        return items[self.random.integers(len(items))]

    def numbers(self, shape, wide):
        """Floats of ordinary size, or of any, among them some that cancel exactly."""
        ordinary = self.random.normal(size=shape)
        sizes = 10 ** self.random.uniform(-9, 12, shape if self.random.random() < 0.5 else ())
        plain = self.random.choice([0, 1, -1, 2], shape)
        return np.float32(self.choice([ordinary, ordinary, plain] + [ordinary * sizes] * (2 if wide else 0)))

    def constant(self, value):
        name = f"k{len(self.constants)}"
        self.constants[name] = np.asarray(value)
        return name

    def drawn_constant(self, width):
        return self.constant(self.numbers(self.choice([(), (width,)]), True))

    def node(self, op, inputs, function, width=None, slack=None, **attributes):
        """`slack` gives, from the inputs, the size that the node's error is in proportion to, beside its result."""
        name = f"t{len(self.nodes)}"
        self.nodes.append(onnx.helper.make_node(op, inputs, [name], **attributes))
        self.steps.append((name, inputs, function, slack))
        if width:
            self.widths[name] = width
            self.last = name
        return name

    def layer(self, x, units=None):
        units = units or int(self.random.integers(1, 6))
        w = self.constant(self.numbers((self.widths[x], units), True))
        if self.random.random() < 0.3:
            return self.node("MatMul", [x, w], np.matmul, units, lambda a, b: abs(a) @ abs(b))
        return self.node("Gemm", [x, w, self.constant(self.numbers((units,), True))], lambda a, b, c: a @ b + c, units,
                         lambda a, b, c: abs(a) @ abs(b) + abs(c))

    def with_constant(self, x):
        width = self.widths[x]
        if self.random.random() < 0.2:
            divisor = self.numbers((width,), True)
            return self.node("Div", [x, self.constant(np.where(divisor == 0, np.float32(3), divisor))], np.divide, width)
        op, function = self.choice(BINARY[:3] * 2 + BINARY[3:])
        return self.node(op, [x, self.drawn_constant(width)][::self.choice([1, -1])], function, width)

    def activation(self, x):
        op, attributes, function = each = self.choice(EXACT + APPROXIMATE)
        slack = (lambda a: APPROXIMATION / ROUNDING) if each in APPROXIMATE else None
        self.node(op, [x], function, self.widths[x], slack, **attributes)

    def like(self, x):
        """Another tensor of the same width."""
        others = [name for name, width in self.widths.items() if width == self.widths[x] and name != x]
        return self.choice(others) if others else self.gather(self.choice(list(self.widths)), self.widths[x])

    def pair(self, x):
        op, function = self.choice(BINARY)
        self.node(op, [x, self.like(x)], function, self.widths[x])

    def clip(self, x):
        low, high = np.sort(self.numbers((2,), True))
        self.node("Clip", [x, self.constant(low), self.constant(high)], np.clip, self.widths[x])

    def gather(self, x, count=None):
        places = self.random.integers(self.widths[x], size=count or self.random.integers(1, 5))
        return self.node("Gather", [x, self.constant(places)], lambda a, _: a[:, places], len(places), axis=1)

    def concat(self, x):
        other = self.choice(list(self.widths))
        self.node("Concat", [x, other], lambda a, b: np.hstack([a, b]), self.widths[x] + self.widths[other], axis=1)

    def mask(self, x):
        """x + (1 - m) times a constant."""
        off = self.node("Sub", [self.constant(np.float32(1)), self.gather("x", self.widths[x])], np.subtract)
        self.node("Add", [x, self.node("Mul", [off, self.drawn_constant(self.widths[x])], np.multiply)], np.add,
                  self.widths[x])

    def comparison(self, _):
        """Of the inputs, which no rounding can move across the limit."""
        op, function = self.choice(COMPARISONS)
        holds = self.node(op, ["x", self.drawn_constant(self.widths["x"])], function)
        self.node("Cast", [holds], np.float64, self.widths["x"], to=onnx.TensorProto.FLOAT)

    def normalisation(self, x):
        width = self.widths[x]
        scale, bias, mean = (self.constant(self.numbers((width,), True)) for _ in range(3))
        if self.random.random() < 0.5:
            variance = self.constant(abs(self.numbers((width,), True)))
            return self.node("BatchNormalization", [x, scale, bias, mean, variance],
                             lambda a, s, b, m, v: (a - m) / np.sqrt(v + 1e-5) * s + b, width,
                             lambda a, s, b, m, v: (abs(a) + abs(m)) / np.sqrt(v + 1e-5) * abs(s) + abs(b))

        def deviation(a):
            return np.sqrt(a.var(1, keepdims=True) + 1e-5)

        # A runtime may take the variance as the mean square less the squared mean.
        return self.node("LayerNormalization", [x, scale, bias],
                         lambda a, s, b: (a - a.mean(1, keepdims=True)) / deviation(a) * s + b, width,
                         lambda a, s, b: (1 + abs(a).max(1, keepdims=True) / deviation(a)) ** 2 * abs(s) + abs(b))

    def slopes(self, x):
        self.node("PRelu", [x, self.drawn_constant(self.widths[x])], lambda a, s: rectified(a, a * s), self.widths[x])

    def reshape(self, x, shape, width=None):
        return self.node("Reshape", [x, self.constant(np.int64(shape))], lambda a, _: a.reshape(shape), width)

    def groups(self, x):
        """A sum or a layer over each half of a row."""
        halves = self.reshape(self.gather(x, 6), [-1, 2, 3])
        if self.random.random() < 0.5:
            op, function = self.choice([("ReduceSum", np.sum), ("ReduceMean", np.mean)])
            return self.node(op, [halves, self.constant(np.int64([2]))], lambda a, _: function(a, 2), 2,
                             lambda a, _: function(abs(a), 2), keepdims=0)
        both = self.node("MatMul", [halves, self.constant(self.numbers((3, 2), True))], np.matmul, None,
                         lambda a, b: abs(a) @ abs(b))
        return self.reshape(both, [-1, 4], 4)

    def shuffle(self, x):
        """The axes in any order, and then rows again."""
        order = [int(axis) for axis in self.random.permutation(3)]
        self.mixes_rows = self.mixes_rows or order[0] != 0
        turned = self.node("Transpose", [self.reshape(self.gather(x, 6), [-1, 2, 3])], lambda a: a.transpose(order),
                           perm=order)
        self.reshape(turned, [-1, 6], 6)

    def model(self):
        def port(name):
            return onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["rows", self.widths[name]])

        tensors = [onnx.numpy_helper.from_array(value, name) for name, value in self.constants.items()]
        graph = onnx.helper.make_graph(self.nodes, "drawn", [port("x")], [port(self.last)], tensors)
        return onnx.helper.make_model(graph, ir_version=9, opset_imports=[onnx.helper.make_opsetid("", 20)])

    def rows(self, count=48):
        x = np.array([self.numbers((self.widths["x"],), True) for _ in range(count)])
        x[self.random.random(x.shape) < 0.03] = np.nan
        return x

    def run(self, x, rounding):
        """The outputs, and the rows in which some number's square is too large for a float."""
        known = {"x": np.float64(x)} | {name: np.float64(value) for name, value in self.constants.items()}
        overflows = np.zeros(len(x), bool)
        with np.errstate(all="ignore"):
            for name, inputs, function, slack in self.steps:
                given = [known[each] for each in inputs]
                y = function(*given)
                if y.dtype != bool:
                    size = slack(*given) + abs(y) if slack else np.where(np.float32(y) == y, 0, abs(y))
                    y = y + rounding * size * self.random.uniform(-1, 1, y.shape)
                    overflows |= (size + abs(y) > 1e18).reshape(len(x), -1).any(1)
                known[name] = y
        return known[self.last], overflows

    def expected(self, x):
        """The true outputs, how far rounding may move each, and the rows that a float cannot compute."""
        true, overflows = self.run(x, 0)
        spread = np.max([abs(self.run(x, ROUNDING)[0] - true) for _ in range(12)], 0)
        return true, spread, overflows
