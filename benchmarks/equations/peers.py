"""The equations of problems.hpp in JAX and PyTorch, on one thread, from the points and the starting weights that
main.cpp left in this folder. It prints the tables of docs/performance.md."""

import os
import time

os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false intra_op_parallelism_threads=1"
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = "1"
os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

import jax
import jax.numpy as jnp
import numpy as np
import torch

jax.config.update("jax_enable_x64", True)
torch.set_num_threads(1)

WIDTHS = {"Poisson": [2, 32, 1], "Helmholtz": [2, 20, 20, 1], "Burgers": [2, 12, 12, 12, 12, 1]}
TIMED_EPOCHS = 30
PYTORCH_SEEDS = 3
ADAM_STEPS, LBFGS_ROUNDS, STEPS_IN_A_ROUND = 2000, 6, 500
NU = 0.01 / np.pi


def load(name):
    return np.load(f"{name}.npy").squeeze()


def network(widths, w, x, tanh):
    first = 0
    for k, (inputs, units) in enumerate(zip(widths, widths[1:])):
        end = first + inputs * units
        x = x @ w[first:end].reshape(inputs, units) + w[end : end + units]
        x = tanh(x) if k + 2 < len(widths) else x[..., 0]
        first = end + units
    return x


def residual(name, x, y, u, first, second, sin):
    """first(i) and second(i) are the derivatives of u by input i, and are computed only if they are called."""
    if name == "Poisson":
        return second(0) + second(1) + 2 * np.pi**2 * sin(np.pi * x) * sin(np.pi * y)
    if name == "Helmholtz":
        return second(0) + second(1) + u - (1 - 17 * np.pi**2) * sin(np.pi * x) * sin(4 * np.pi * y)
    return first(1) + u * first(0) - NU * second(0)


def jax_epoch(name, edge_weight):
    """The seconds of an epoch of neurite's method once it is compiled, and the loss that it reaches."""
    points, edge = jnp.array(load(f"{name}_1_points")), jnp.array(load(f"{name}_edge"))
    count = len(points) + len(edge)

    def inside(w, point):
        def slope(f, i):
            return lambda at: jax.jvp(f, (at,), (jnp.eye(2)[i],))[1]

        def u(at):
            return network(WIDTHS[name], w, at, jnp.tanh)

        r = residual(name, *point, u(point), lambda i: slope(u, i)(point), lambda i: slope(slope(u, i), i)(point), jnp.sin)
        return r * np.sqrt(count / len(points))

    def on_edge(w, row):
        return (network(WIDTHS[name], w, row[:2], jnp.tanh) - row[2]) * np.sqrt(edge_weight * count / len(edge))

    def at_every_row(transform, w):
        return jnp.concatenate([jax.vmap(transform(f), (None, 0))(w, rows) for f, rows in ((inside, points), (on_edge, edge))])

    def residuals(w):
        return at_every_row(lambda f: f, w)

    @jax.jit
    def linearise(w):
        j, r = at_every_row(jax.grad, w), residuals(w)
        return j, j.T @ j, r

    @jax.jit
    def attempt(w, j, gram, r, mu):
        factor = jax.scipy.linalg.cho_factor(gram + mu * jnp.eye(len(w)))
        v = -jax.scipy.linalg.cho_solve(factor, r @ j)
        curving = 4 * (residuals(w + v / 2) - 2 * r + residuals(w - v / 2))
        moved = w + v - jax.scipy.linalg.cho_solve(factor, curving @ j) / 2
        return moved, jnp.mean(residuals(moved) ** 2)

    def train(epochs):
        w, mu = jnp.array(load(f"{name}_1_start")), 1e-3
        for _ in range(epochs):
            j, gram, r = linearise(w)
            loss = float(np.mean(np.asarray(r) ** 2))
            while not float((step := attempt(w, j, gram, r, mu))[1]) < loss:
                mu *= 3
            w, mu = step[0], mu / 2
        return float(step[1])

    train(1)
    began = time.process_time()
    loss = train(TIMED_EPOCHS)
    return (time.process_time() - began) / TIMED_EPOCHS, loss


def pytorch_run(name, seed, edge_weight):
    """The seconds and the final error of Adam and then L-BFGS. Burgers' points are drawn again before each round."""
    w = torch.tensor(load(f"{name}_{seed}_start"), requires_grad=True)
    points, edge = torch.tensor(load(f"{name}_{seed}_points")), torch.tensor(load(f"{name}_edge"))
    torch.manual_seed(seed)

    def inside(at):
        def slopes(of):
            return torch.autograd.grad(of.sum(), at, create_graph=True)[0]

        at = at.detach().requires_grad_()
        u = network(WIDTHS[name], w, at, torch.tanh)
        first = slopes(u)
        return residual(name, *at.detach().T, u, lambda i: first[:, i], lambda i: slopes(first[:, i])[:, i], torch.sin)

    def closure():
        w.grad = None
        on_edge = network(WIDTHS[name], w, edge[:, :2], torch.tanh) - edge[:, 2]
        loss = inside(points).square().mean() + edge_weight * on_edge.square().mean()
        loss.backward(inputs=[w])
        return loss

    began = time.process_time()
    adam = torch.optim.Adam([w], lr=1e-2)
    for _ in range(ADAM_STEPS):
        adam.step(closure)
    lbfgs = torch.optim.LBFGS([w], max_iter=STEPS_IN_A_ROUND, history_size=50, tolerance_grad=0, tolerance_change=0,
                              line_search_fn="strong_wolfe")
    for _ in range(LBFGS_ROUNDS):
        if name == "Burgers":
            candidates = torch.rand(10 * len(points), 2, dtype=torch.double) * torch.tensor([2, 1]) - torch.tensor([1, 0])
            sizes = inside(candidates).detach().abs()
            points = candidates[torch.multinomial(1 + sizes / sizes.mean(), len(points))]
        lbfgs.step(closure)
    seconds = time.process_time() - began
    exact = load(f"{name}_exact")
    found = network(WIDTHS[name], w.detach().numpy(), load(f"{name}_grid"), np.tanh)
    return seconds, np.linalg.norm(found - exact) / np.linalg.norm(exact)


def row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def head(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def main():
    head("Problem", "Relative L2 error", "Its range", "CPU s", "A Jacobian over its JᵀJ")
    for name in WIDTHS:
        seconds, errors = np.transpose([load(f"{name}_{seed}_trace")[-1] for seed in range(1, 6)])
        _, _, jacobian, gram, _ = load(f"{name}_costs")
        row(name, f"{np.median(errors):.1e}", f"{errors.min():.1e} to {errors.max():.1e}", f"{np.median(seconds):.2g}",
            f"{jacobian / gram:.2f}")
    with_slopes, without, least_without = load("basket").T
    print(f"\nThe basket: {np.median(with_slopes):.4f} with slopes and {np.median(without):.4f} without. "
          f"The median ratio is {np.median(with_slopes / without):.2f}. "
          f"Without slopes, the best epoch of 500 gives {np.median(least_without):.4f}.")

    head("Problem", "An epoch, ms", "Under `jax.jit`", "Times faster", f"The losses after {TIMED_EPOCHS} epochs")
    for name in WIDTHS:
        epoch, loss, _, _, edge_weight = load(f"{name}_costs")
        theirs, their_loss = jax_epoch(name, edge_weight)
        row(name, f"{1e3 * epoch:.3g}", f"{1e3 * theirs:.3g}", f"**{theirs / epoch:.1f}**", f"{loss:.2g}, {their_loss:.2g}")

    head("Problem", "PyTorch's final error", "Its CPU s", "neurite's s to that error", "Times sooner")
    for name in WIDTHS:
        runs = []
        for seed in range(1, PYTORCH_SEEDS + 1):
            seconds, error = pytorch_run(name, seed, load(f"{name}_costs")[-1])
            ours = next((at for at, own in load(f"{name}_{seed}_trace") if own <= error), np.inf)
            runs.append([error, seconds, ours, seconds / ours])
        error, seconds, ours, ratio = np.median(runs, axis=0)
        row(name, f"{error:.1e}", f"{seconds:.3g}", f"{ours:.2g}", f"**{ratio:.0f}**")


if __name__ == "__main__":
    main()
