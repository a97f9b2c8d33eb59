"""The paper's network, in float and in brevitas: four hidden layers with LeakyReLU, and tanh at the end."""

from dataclasses import dataclass
from itertools import pairwise

import torch
from brevitas import nn as qnn
from brevitas.quant import Int8ActPerTensorFloatMinMaxInit, Int8WeightPerChannelFloat, Int32Bias
from torch import Tensor, nn

from jam_edge.array.paper_dnn import INPUTS, OUTPUTS


@dataclass(frozen=True)
class Hyperparameters:
    """The eight that the swarm searches. The defaults are the paper's Table 2."""

    n1: int = 1768
    n2: int = 984
    n3: int = 392
    n4: int = 96
    rate: float = 3.2e-4
    l2: float = 8.7e-6
    dropout: float = 0.25
    batch: int = 192


class FloatNetwork(nn.Module):
    """Dropout follows each hidden layer."""

    def __init__(self, settings: Hyperparameters) -> None:
        super().__init__()
        widths = (INPUTS, settings.n1, settings.n2, settings.n3, settings.n4, OUTPUTS)
        self.layers = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(widths))
        self.dropout = nn.Dropout(settings.dropout)

    def forward(self, x: Tensor) -> Tensor:
        *hidden, last = self.layers
        for layer in hidden:
            x = self.dropout(nn.functional.leaky_relu(layer(x)))
        return torch.tanh(last(x).float())


class QuantizedNetwork(nn.Sequential):
    """Every layer has 8-bit inputs and weights. The last layer's sums reach tanh unrounded."""

    @torch.no_grad()
    def __init__(self, trained: FloatNetwork, examples: Tensor) -> None:
        """Start from ``trained``, and set each layer's input range from ``examples``."""
        layers: list[nn.Module] = []
        x = examples
        for layer in trained.layers:
            top = float(x.abs().max())
            quantized = qnn.QuantLinear(
                layer.in_features,
                layer.out_features,
                input_quant=Int8ActPerTensorFloatMinMaxInit,
                input_min_val=-top,
                input_max_val=top,
                input_scaling_impl_type="const",
                weight_quant=Int8WeightPerChannelFloat,
                weight_scaling_min_val=1e-2,  # a dead unit must still be able to hold its bias
                bias_quant=Int32Bias,
                bias_bit_width=21,  # more would not be exact in float32
            )
            quantized.weight.copy_(layer.weight)
            quantized.bias.copy_(layer.bias)
            layers += [quantized, nn.LeakyReLU()]
            x = nn.functional.leaky_relu(layer(x))
        super().__init__(*layers[:-1], nn.Tanh())
