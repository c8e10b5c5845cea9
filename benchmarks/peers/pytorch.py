"""The nanoseconds for a row that PyTorch takes on the shapes of speed/, in float on one thread, as a table's rows."""

import timeit

import torch

ROWS = 4096


def timings(widths):
    layers = [part for a, b in zip(widths, widths[1:]) for part in (torch.nn.Linear(a, b), torch.nn.Tanh())]
    net = torch.nn.Sequential(*layers[:-1])
    x, t = torch.rand(ROWS, widths[0]) * 2 - 1, torch.rand(ROWS, widths[-1]) * 2 - 1
    optimiser = torch.optim.SGD(net.parameters(), lr=1e-5, momentum=0.9)

    def gradient(x, t):
        optimiser.zero_grad()
        torch.nn.functional.mse_loss(net(x), t).backward()

    def least(task, rows):
        return 1e9 * min(timeit.repeat(task, number=5, repeat=20)) / (5 * rows)

    one_x, one_t = x[0], t[0]
    with torch.inference_mode():
        predicting = [least(lambda: net(one_x), 1), least(lambda: net(x), ROWS)]
    return [*predicting, least(lambda: gradient(x, t), ROWS), least(lambda: (gradient(one_x, one_t), optimiser.step()), 1)]


torch.set_num_threads(1)
for shape in "8-5-1", "16-32-32-4", "64-128-128-10", "784-128-10":
    print(shape, *timings([int(width) for width in shape.split("-")]))
