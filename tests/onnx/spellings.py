"""Small networks in the ways that exporters spell them, in ONNX's text syntax.

Each case is (nodes, what is expected). The nodes may read the input x and the weights below, and their last output is
y. Expected is a part of the static type, None for a graph that has none, or Refused(a part of the error).
"""

import re

import numpy as np
import onnx


class Refused(str):
    pass


def weights():
    random = np.random.default_rng(1)
    shapes = {"W": (4, 6), "Wt": (6, 4), "b": (6,), "V": (6, 3), "c": (3,), "U": (6, 6), "narrow": (2, 6), "v": (6,),
              "K": (6, 1, 2, 2), "column": (6, 1), "four": (4,)}
    return {name: random.uniform(-1, 1, shape) for name, shape in shapes.items()} | {
        "positive": random.uniform(0.5, 2, 6), "zeros": np.zeros(6), "origin": np.array([1e5, -3e4, 0, 2e3])}


def model_of(nodes, shape="N, 4", opset=20, scalar="float", inputs=None, outputs=None):
    """In the nodes, $1.5 is a constant of the scalar, #[1, 2] a list of integers, and #1 one integer."""
    tensors = {name: value for name, value in weights().items() if re.search(rf"\b{name}\b", nodes)}

    def constant(match):
        name = f"k{len(tensors)}"
        tensors[name] = np.array(float(match[1])) if match[1] else np.array(re.findall(r"-?\d+", match[2]), np.int64)
        if match[2] and "[" not in match[2]:
            tensors[name] = tensors[name][0]
        return name

    nodes = re.sub(r"\$([-+.\de]+)|#(\[.*?\]|-?\d+)", constant, nodes).replace(";", "\n")
    model = onnx.parser.parse_model(f"""<ir_version: 9, opset_import: ["": {opset}, "ai.onnx.ml": 1]>
        case ({inputs or f"{scalar}[{shape}] x"}) => ({outputs or f"{scalar}[] y"}) {{ {nodes} }}""")
    for name, value in tensors.items():
        typed = value.astype({"float": np.float32, "double": np.float64}[scalar]) if value.dtype.kind == "f" else value
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(typed), name))
    return model


def between(nodes, **options):
    """Two dense layers, with nodes from z to h between them."""
    return model_of(f"z = Gemm(x, W, b); {nodes}; y = Gemm(h, V, c)", **options)


def hidden(activation):
    return f"nn::input<4>, nn::dense<6, nn::act::{activation}>, nn::dense<3>>"


RELU = "z = Gemm(a, W, b); h = Relu(z); y = Gemm(h, V, c)"
OVER_DEVIATION = """p = Pow(d, $2); s = ReduceMean<axes=[-1]>(p); e = Add(s, $1e-5); r = Sqrt(e); n = Div(d, r);
    g = Mul(n, v); h = Add(g, b)"""
TRUNK = "z = Gemm(x, W, b); h = Relu(z)"

ACTIVATIONS = {
    "gelu_halved_first": (
        "a = Mul(z, $0.5); s = Mul(z, $0.70710678); e = Erf(s); p = Add($1, e); h = Mul(a, p)", "gelu"),
    "gelu_by_erfc": (
        "n = Neg(z); s = Mul(n, $0.70710678); e = Erf(s); p = Sub($1, e); a = Mul($0.5, z); h = Mul(a, p)", "gelu"),
    "gelu_by_root": (
        "r = Sqrt($2); s = Div(z, r); e = Erf(s); p = Add(e, $1); a = Mul(p, $0.5); h = Mul(z, a)", "gelu"),
    "quick_gelu": ("s = Mul(z, $1.702); p = Sigmoid(s); h = Mul(p, z)", "silu"),
    "silu_by_exp": ("n = Neg(z); e = Exp(n); d = Add(e, $1); h = Div(z, d)", "silu"),
    "tansig": ("n = Mul(z, $-2); e = Exp(n); d = Add(e, $1); q = Div($2, d); h = Sub(q, $1)", "tanh"),
    "logsig": ("n = Neg(z); e = Exp(n); d = Add(e, $1); h = Reciprocal(d)", "sigmoid"),
    "radbas": ("s = Pow(z, $2); n = Div(s, $-4.5); h = Exp(n)", "gaussian"),
    "softplus_by_log": ("e = Exp(z); p = Add($1, e); h = Log(p)", "softplus"),
    "softplus_with_beta": (
        "s = Mul(z, $3); p = Softplus(s); q = Div(p, $3); g = Greater(s, $20); h = Where(g, z, q)", "softplus"),
    "sine": ("s = Mul(z, $3); h = Sin(s)", "sine"),
    "mish": ("h = Mish(z)", "mish"),
    "mish_by_parts": ("s = Softplus(z); t = Tanh(s); h = Mul(z, t)", "mish"),
    "relu_by_max": ("h = Max($0, z)", "relu"),
    "relu_by_clip": ("h = Clip(z, $0, $3.4e38)", "relu"),
    "relu_by_mask": ("g = Greater(z, $0); m = Cast<to=1>(g); h = Mul(m, z)", "relu"),
    "relu6": ("h = Clip(z, $0, $6)", "saturating"),
    "hardtanh": ("m = Min(z, $1); h = Max(m, $-1)", "saturating"),
    "hard_sigmoid": ("h = HardSigmoid<alpha=0.4>(z)", "saturating"),
    "leaky": ("h = LeakyRelu(z)", "leaky_relu"),
    "leaky_by_max": ("s = Mul(z, $0.3); h = Max(z, s)", "leaky<0.3>"),
    "prelu": ("h = PRelu(z, $0.25)", "leaky<0.25>"),
    "abs": ("h = Abs(z)", "leaky<-1.0>"),
    "elu_by_where": ("e = Exp(z); m = Sub(e, $1); g = Greater(z, $0); h = Where(g, z, m)", "elu"),
    "celu": ("h = Celu<alpha=2.0>(z)", "elu"),
    "selu": ("h = Selu(z)", "exponential_linear<1.6732632>"),
    "step": ("g = GreaterOrEqual(z, $0); h = Cast<to=1>(g)", "step"),
    "idle": ("i = Identity(z); d = Dropout(i, $0.5); t = Tanh(d); h = Cast<to=1>(t)", "tanh"),
    "normalised": ("n = BatchNormalization(z, v, b, b, positive); h = Tanh(n)", "tanh"),
    "normalised_after": ("r = Relu(z); h = BatchNormalization(r, v, b, b, positive)", "relu"),
}


def cases():
    yield from ((name, between(nodes), hidden(kind)) for name, (nodes, kind) in ACTIVATIONS.items())
    yield "double", between(ACTIVATIONS["silu_by_exp"][0], scalar="double"), "<double, " + hidden("silu")
    yield "slope_for_each_unit", between("h = PRelu(z, v)"), "nn::dense<12, nn::act::relu>"
    yield "two_activations", between("r = Relu(z); h = Tanh(r)"), "nn::act::relu>, nn::dense<6, nn::act::tanh>"
    yield "far_bounds", between("h = Clip(z, $-1e6, $0.5)"), None
    yield "wide_clip", between("h = Clip(z, $0, $1e9)"), None
    yield "late_kink", between("s = Mul(z, $1e-7); k = Clip(s, $0, $1e-7); h = Mul(k, $1e7)"), hidden("saturating")
    yield ("residual_block", between("r = Relu(z); u = Gemm(r, U, b); s = Add(u, r); h = Relu(s)"),
           "nn::skip<nn::dense<6>>")
    yield ("normalised_skip", between("t = Tanh(z); n = Mul(t, v); u = Gemm(n, U, b); r = Relu(u); h = Sum(n, r)"),
           "nn::skip<")
    yield "twin_critics", between("u = Gemm(z, U, b); h = Min(u, z)"), None
    yield "dueling", between("r = Relu(z); m = ReduceMean(r, #[1]); h = Sub(r, m)"), None
    yield "old_clip", between("h = Clip<min=-0.5, max=2.0>(z)", opset=9), hidden("saturating")

    yield "gemm_factors", model_of("y = Gemm<alpha=0.5, beta=-2.0, transB=1>(x, Wt, b)"), "nn::input<4>, nn::dense<6>>"
    yield "zero_biases", model_of("y = Gemm(x, W, zeros)"), "nn::input<4>, nn::dense<6>>"
    yield "no_biases", model_of("t = Transpose(Wt); y = MatMul(x, t)"), "nn::no_bias"
    yield "two_linear_layers", model_of("z = Gemm(x, W, b); y = Gemm(z, V, c)"), "nn::dense<6>, nn::dense<3>>"
    yield ("samples_as_columns", model_of("t = Transpose(x); p = MatMul(Wt, t); z = Add(p, column); y = Transpose(z)"),
           "nn::dense<6>>")
    yield ("one_column", model_of("z = Gemm(Wt, x, column); y = Tanh(z)", "4, 1"),
           "nn::input<4>, nn::dense<6, nn::act::tanh>>")
    yield "one_vector", model_of("z = MatMul(x, W); h = Tanh(z); y = MatMul(h, v)", "4"), "nn::input<4>"
    yield "fixed_rows", model_of(f"a = Reshape(x, #[8, 4]); {RELU}", "8, 2, 2"), hidden("relu")
    yield "computed_shape", model_of(f"""s = Shape(x); n = Gather(s, #0); u = Unsqueeze(n, #[0]);
        t = Concat<axis=0>(u, #[-1]); a = Reshape(x, t); {RELU}""", "N, 2, 2"), hidden("relu")
    yield "keras_flatten", model_of(f"""t = Transpose<perm=[0, 2, 1]>(x); s = Shape(t); f = Cast<to=1>(s);
        n = Slice(f, #[0], #[1]); i = Cast<to=7>(n); k = Concat<axis=0>(i, #[4]);
        a = Reshape(t, k); {RELU}""", "N, 2, 2"), hidden("relu")
    yield "counted_shape", model_of(f"""s = Shape<start=1>(x); p = ReduceProd(s); t = Concat<axis=0>(#[-1], p);
        a = Reshape(x, t); {RELU}""", "N, 2, 2"), hidden("relu")
    yield ("squeezed", model_of("z = MatMul(x, W); h = Tanh(z); p = MatMul(h, column); y = Squeeze(p, #[1, 2])",
                                "N, 1, 4"), "nn::dense<1")
    yield ("whole_kernel", model_of("z = Conv(x, K, b); r = Relu(z); h = Flatten(r); y = Gemm(h, V, c)", "N, 1, 2, 2"),
           hidden("relu"))
    yield "reversed", model_of(f"a = Slice(x, #[-1], #[-9223372036854775807], #[1], #[-1]); {RELU}"), hidden("relu")
    yield "column_transformer", model_of(f"""p = ai.onnx.ml.ArrayFeatureExtractor(x, #[3, 0]);
        s = ai.onnx.ml.Scaler<offset=[1.0, 2.0], scale=[0.5, 3.0]>(p); q = Slice(x, #[1], #[3], #[1]);
        a = Concat<axis=1>(s, q); {RELU}"""), hidden("relu")
    yield ("far_origin", model_of(f"d = Sub(x, origin); a = Div(d, four); {RELU}"),
           "nn::input<4>, nn::dense<4>, nn::dense<6")
    yield "linear_regressor", model_of("""y = ai.onnx.ml.LinearRegressor<targets=2, intercepts=[1.0, 2.0],
        coefficients=[1.0, 2.0, 3.0, 4.0, -1.0, 0.5, 0.0, 2.0]>(x)"""), "nn::input<4>, nn::dense<2>>"
    yield "scaled_action", model_of("z = Gemm(x, W, b); t = Tanh(z); y = Mul(t, v)"), "nn::act::tanh>, nn::dense<6>>"
    yield ("two_inputs", model_of(f"a = Concat<axis=1>(x, u); {RELU}", inputs="float[N, 3] x, float[N, 1] u"),
           hidden("relu"))
    yield "two_outputs", model_of("z = Gemm(x, W, b); h = Relu(z); m = Gemm(h, V, c); y = MatMul(h, column)",
                                  outputs="float[] m, float[] y"), "nn::branches<nn::dense<3>, nn::dense<1, "
    yield ("split", model_of("p, q = Split<axis=1, num_outputs=2>(x); d = Sub(q, p); y = Gemm(d, narrow, b)"),
           "nn::input<4>")
    yield "old_softmax", model_of("z = Conv(x, K, b); y = Softmax(z)", "N, 1, 2, 2", opset=11), "nn::model<"
    yield "inner_softmax", between("h = Softmax(z)"), None
    yield "log_softmax", model_of("z = Gemm(x, W, b); y = LogSoftmax(z)"), None
    yield "gelu_by_tanh", between('h = Gelu<approximate="tanh">(z)'), None
    yield "gelu_spelt_by_tanh", between("""p = Pow(z, $3); m = Mul(p, $0.044715); s = Add(z, m);
        g = Mul(s, $0.7978845608); t = Tanh(g); o = Add(t, $1); a = Mul(z, $0.5); h = Mul(a, o)"""), None
    yield "gate", between("u = Gemm(z, U, b); s = Sigmoid(u); h = Mul(z, s)"), None
    yield "hard_swish", between("h = HardSwish(z)"), None
    normalised = "nn::dense<6>, nn::layer_norm, nn::dense<3>>"
    yield "layer_norm", between("h = LayerNormalization(z, v, b)"), normalised
    yield "keras_epsilon", between("h = LayerNormalization<epsilon=0.001>(z, v, b)"), normalised
    yield "spelt_norm", between(f"m = ReduceMean<axes=[-1]>(z); d = Sub(z, m); {OVER_DEVIATION}", opset=11), normalised
    yield ("norm_then_relu", between("n = LayerNormalization(z, v, b); h = Relu(n)"),
           "nn::layer_norm, nn::dense<6, nn::act::relu>")
    yield ("norm_in_a_skip", between("n = LayerNormalization(z, v, b); u = Gemm(n, U, b); g = Gelu(u); h = Add(g, z)"),
           "nn::skip<nn::layer_norm, nn::dense<6, nn::act::gelu>>")
    yield ("actor_and_critic", model_of(f"""{TRUNK}; m = Gemm(h, V, c); w = Gemm(h, U, b); a = Tanh(m);
        y = Concat<axis=1>(a, w)"""), "nn::act::relu>, nn::branches<nn::dense<3, nn::act::tanh>, nn::dense<6>>>")
    yield ("scaled_actor", model_of(f"{TRUNK}; m = Gemm(h, V, c); t = Tanh(m); a = Mul(t, $2); y = Gemm(h, U, b)",
                                    outputs="float[] a, float[] y"), "nn::branches<nn::sequence<nn::dense<3, nn::act::t")
    yield ("heads_out_of_order", model_of(f"{TRUNK}; m = Gemm(h, V, c); w = Gemm(x, W, b); y = Gemm(h, U, b)",
                                          outputs="float[] m, float[] w, float[] y"), "nn::slice<9, 6>")
    yield ("inputs_again", model_of("""s = Slice(x, #[0], #[2], #[1]); z = Gemm(s, narrow, b); h = Tanh(z);
        y = Concat<axis=1>(x, h)"""), "nn::branches<nn::sequence<>, nn::sequence<nn::slice<0, 2>, nn::dense<6")
    yield "signs", between("g = Less(z, $0.5); h = Where(g, $-2, v)"), None
    yield "band", between("g = Greater(z, $-1); l = Less(z, $1); a = And(g, l); n = Not(a); h = Cast<to=1>(n)"), None
    yield "constant_column", model_of("""s = Shape<end=1>(x); t = Concat<axis=0>(s, #[2]); o = Expand($1.5, t);
        a = Concat<axis=1>(o, x); y = Gemm(a, U, b)"""), "nn::input<4>, nn::dense<6>>"
    yield "integer_shape", model_of(f"""h4 = Div(#[9], #[2]); t = Concat<axis=0>(#[-1], h4);
        a = Reshape(x, t); {RELU}""", "N, 2, 2"), hidden("relu")

    yield "tangent", between("h = Tan(z)"), Refused("operator 'Tan' in the node that makes 'h'")
    yield "root_mean_square", between(f"d = Identity(z); {OVER_DEVIATION}", opset=11), Refused("'Sqrt'")
    yield "exponential", between("e = Exp(z); h = Add(e, $1)"), Refused("operator 'Exp' in the node that makes 'e'")
    yield "relu_with_a_hole", between("r = Relu(z); e = Equal(z, $0.3); h = Where(e, $0, r)"), Refused("'Where'")
    yield "rounded", between("i = Cast<to=7>(z); h = Cast<to=1>(i)"), Refused("'Cast'")
    yield "softmax_of_rows", between("h = Softmax<axis=0>(z)"), Refused("across the rows")
    yield "mean_of_rows", between("m = ReduceMean(z, #[0]); h = Sub(z, m)"), Refused("across the rows")
    yield "padded_kernel", model_of("y = Conv<pads=[1, 1, 1, 1]>(x, K)", "N, 1, 2, 2"), Refused("true convolution")
    yield "open_width", model_of("y = Mul(x, four)", "N, M"), Refused("does not state its width")
    yield "nan_to_zero", between("g = Greater(z, $0); h = Where(g, z, $0)"), Refused("hand a NaN on")
    yield "half_precision", between("r = Cast<to=10>(z); h = Cast<to=1>(r)"), Refused("16 bits")
    yield "first_rows", between("h = Slice(z, #[0], #[2], #[0])"), Refused("across the rows")
    yield "over_the_rows", between("""s = Shape<end=1>(z); n = Cast<to=1>(s); h = Div(z, n)"""), Refused("across the rows")
    yield "rows_by_rows", model_of("y = Softmax(x)", "N"), Refused("across the rows")
    yield ("integer_quotient", model_of("q = Div(x, #2); y = Cast<to=1>(q)", inputs="int64[N, 4] x"),
           Refused("integers that depend on the input"))
