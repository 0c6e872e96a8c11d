"""Where the network computes in bf16. Its weights, its memory and all its probabilities stay in fp32."""

import os
from functools import cache
from typing import Literal

import torch
from torch import Tensor

from alphastar.errors import UsageError

# oneDNN compiles a product anew for each shape, which takes as long as so many multiply-adds without it.
_FEWEST_PRODUCTS = 24_000_000


@cache
def _has_bf16() -> bool:
    if torch.cuda.is_available():
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def best_precision() -> Literal["bf16", "fp32"]:
    """What `ALPHASTAR_PRECISION` asks for, or else bf16 if the hardware has it."""
    match os.environ.get("ALPHASTAR_PRECISION") or ("bf16" if _has_bf16() else "fp32"):
        case "bf16":
            return "bf16"
        case "fp32":
            return "fp32"
        case other:
            raise UsageError(f"ALPHASTAR_PRECISION must be bf16 or fp32, and not {other!r}.")


def is_large(products: int) -> bool:
    return products >= _FEWEST_PRODUCTS


def working_dtype(products: int) -> torch.dtype:
    """For a part of the network whose largest layer does so many multiply-adds in this call."""
    return torch.bfloat16 if is_large(products) and best_precision() == "bf16" else torch.float32


def computing_like(x: Tensor) -> torch.autocast:
    """Within it, layers cast their weights to the type of `x`."""
    is_reduced = x.dtype == torch.bfloat16
    return torch.autocast(x.device.type if is_reduced else "cpu", torch.bfloat16, is_reduced)
