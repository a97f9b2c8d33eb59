"""Mixed precision, which trains twice as fast on the processors that have it."""

import torch


def mixed_precision(device: torch.device, enabled: bool = True) -> torch.autocast:
    """A context in which products are in bfloat16, if the device has instructions for that."""
    native = device.type == "cuda" or bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled and native)
