"""The classifier's network: a chain of 1-D convolutions, in float and in brevitas.

The dense layers are convolutions too, so that onnxruntime runs every layer as an integer kernel.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import torch
from brevitas import nn as qnn
from brevitas.quant import Int8WeightPerChannelFloat, Int32Bias, Uint8ActPerTensorFloatMaxInit
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from jam_edge.recognition.features import VIEWS

from .precision import mixed_precision

Weights = list[tuple[Tensor, Tensor]]  # each layer's weight and bias


class Layer(NamedTuple):
    """A convolution, which a ReLU follows, and then the maximum of every ``pool`` positions."""

    channels: int
    kernel: int = 1
    stride: int = 1
    padding: int = 0
    pool: int = 1


HIDDEN = (
    Layer(72, 4, 2, 1),
    Layer(72, 3, 1, 1, pool=4),
    Layer(80, 3, 1, 1, pool=4),
    Layer(128, 4),
    Layer(104),
)
# The logits are unsigned like every other activation. Softmax ignores the shift that makes them so.
LOGIT_SHIFT, LOGIT_RANGE = 10.0, 255 / 8


def _shapes(classes: int) -> Iterable[tuple[int, ...]]:
    inputs = [VIEWS, *(layer.channels for layer in HIDDEN)]
    return [(before, *layer[:4]) for before, layer in zip(inputs, [*HIDDEN, Layer(classes)], strict=True)]


class FloatNetwork(nn.Module):
    """The first stage of training, with batch normalization.

    Its convolutions are 2-D with one row, because torch's fastest kernels take only those.
    """

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(
            nn.Conv2d(before, after, (1, kernel), (1, stride), (0, padding))
            for before, after, kernel, stride, padding in _shapes(classes)
        )
        self.norms = nn.ModuleList(nn.BatchNorm2d(layer.channels) for layer in HIDDEN)

    def forward(self, x: Tensor) -> Tensor:
        """Return ``(batch, classes)`` logits."""
        x = x[:, :, None].contiguous(memory_format=torch.channels_last)
        with mixed_precision(x.device, self.training):
            for layer, convolution, norm in zip(HIDDEN, self.convolutions, self.norms, strict=False):
                x = norm(convolution(x))
                x = torch.relu(torch.max_pool2d(x, (1, layer.pool)) if layer.pool > 1 else x)
        logits: Tensor = self.convolutions[-1](x.float()).flatten(1)
        return logits

    def folded(self) -> Weights:
        """The weights with the normalization folded in, and with the logits centred on ``LOGIT_SHIFT``."""
        self.eval()
        fused = [fuse_conv_bn_eval(c, n) for c, n in zip(self.convolutions, self.norms, strict=False)]  # type: ignore[type-var,arg-type]
        layers: list[Any] = [*fused, self.convolutions[-1]]
        *weights, (weight, bias) = [(c.weight.data[:, :, 0], c.bias.data) for c in layers]
        return [*weights, (weight - weight.mean(0), bias - bias.mean() + LOGIT_SHIFT)]


class QuantizedNetwork(nn.Module):
    """The network that ships. At 4 bits the first and last layers keep 8, as is usual."""

    def __init__(self, weights: Weights, examples: Tensor, bits: int = 8) -> None:
        """Start from float ``weights``, and set each activation's range from ``examples``."""
        super().__init__()
        layers: list[nn.Module] = [_activation(1.0, 8, learn=False)]
        x = examples
        for index, (shape, (weight, bias)) in enumerate(
            zip(_shapes(len(weights[-1][1])), weights, strict=True)
        ):
            last = index == len(HIDDEN)
            convolution = qnn.QuantConv1d(
                *shape,
                weight_quant=Int8WeightPerChannelFloat,
                weight_bit_width=8 if last or index == 0 else bits,
                weight_scaling_min_val=1e-2,  # a dead channel must still be able to hold its bias
                bias_quant=Int32Bias,
                bias_bit_width=21,  # more would not be exact in float32
            )
            convolution.weight.data, convolution.bias.data = weight.clone(), bias.clone()
            x = torch.relu(torch.conv1d(x, weight, bias, *shape[3:]))
            top = float(x.flatten()[: 2**23].quantile(0.99995 if bits == 8 else 0.995).clamp(min=0.1))
            layers += [
                convolution,
                _activation(LOGIT_RANGE, 8, learn=False) if last else _activation(top, bits),
            ]
            if not last and (pool := HIDDEN[index].pool) > 1:
                layers.append(nn.MaxPool1d(pool))
                x = layers[-1](x)
        self.layers = nn.Sequential(*layers)

    def forward(self, x: Tensor) -> Tensor:
        """Return ``(batch, classes)`` logits."""
        logits: Tensor = self.layers(x).value.flatten(1)
        return logits


def _activation(top: float, bits: int, learn: bool = True) -> nn.Module:
    activation: nn.Module = qnn.QuantReLU(
        act_quant=Uint8ActPerTensorFloatMaxInit,
        max_val=top,
        bit_width=bits,
        scaling_impl_type="parameter" if learn else "const",
        return_quant_tensor=True,
    )
    return activation
