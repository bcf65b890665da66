"""AdamW for the student's layers, and Adagrad for each row of its table."""

from collections.abc import Mapping

import torch
from torch import Tensor
from torch.optim.adamw import adamw  # the class would import the compiler, which takes seconds

from webagent.student.network import Network

RATE, TABLE_RATE = 2e-3, 0.05
MOMENTS = ("mean", "mean square", "steps")


class Optimiser:
    def __init__(self, network: Network) -> None:
        self._network, table = network, network.table.weight
        self._dense = {name: each for name, each in network.named_parameters() if each is not table}
        self.state = {"squares": table.new_full((len(table), 1), 1e-5)}
        """The sum of each row's squared gradients, and each layer's MOMENTS."""
        for name, each in self._dense.items():
            zeros = torch.zeros_like(each), torch.zeros_like(each), each.new_zeros(())
            self.state |= {
                f"{name} {part}": zero for part, zero in zip(MOMENTS, zeros, strict=True)
            }

    def restore(self, saved: Mapping[str, Tensor]) -> None:
        for name, tensor in self.state.items():
            if name in saved and saved[name].shape == tensor.shape:
                tensor.copy_(saved[name])

    def descend(self, loss: Tensor, pace: float) -> None:
        self._network.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        with torch.no_grad():
            self._move_layers(RATE * pace)
            self._move_rows(TABLE_RATE * pace**0.5)

    def _move_layers(self, rate: float) -> None:
        layers: list[Tensor] = list(self._dense.values())
        torch.nn.utils.clip_grad_norm_(layers, 1, foreach=True)
        gradients = [each.grad for each in layers if each.grad is not None]
        means, squares, steps = (
            [self.state[f"{n} {part}"] for n in self._dense] for part in MOMENTS
        )
        adamw(
            layers, gradients, means, squares, [], steps, fused=True, lr=rate,
            beta1=0.9, beta2=0.99, weight_decay=0.05, eps=1e-8, amsgrad=False, maximize=False,
        )  # fmt: skip

    def _move_rows(self, rate: float) -> None:
        table, squares = self._network.table.weight, self.state["squares"]
        assert table.grad is not None
        gradient = table.grad.coalesce()
        rows, slopes = gradient.indices()[0], gradient.values()
        squares.index_add_(0, rows, slopes.square().mean(1, keepdim=True))
        table.index_add_(0, rows, slopes / squares[rows].sqrt(), alpha=-rate)
