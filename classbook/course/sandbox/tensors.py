"""The state of a PyTorch tensor as plain values. The library is never imported here."""

import sys
from contextlib import suppress
from typing import Any

import numpy as np

# It has the numbers, the gradient or None, and whether the tensor records gradients.
TensorState = tuple[np.ndarray, np.ndarray | None, bool]


def state_of_tensor(value: Any) -> TensorState | None:
    """Return a tensor's state, over its own memory. For any other value, return None."""
    if not hasattr(type(value), "detach"):  # Asking a proxy itself would send a message.
        return None
    with suppress(Exception):  # It is no tensor after all, or has a type that NumPy lacks.
        gradient = value.grad if value.is_leaf else None
        gradient_numbers = None if gradient is None else gradient.detach().numpy()
        return value.detach().numpy(), gradient_numbers, value.requires_grad
    return None


def set_tensor_state(tensor: Any, state: TensorState) -> None:
    """Give a tensor the state of the other side's copy."""
    numbers, gradient, requires_grad = state
    own = tensor.detach().numpy()
    own[...] = np.resize(numbers, own.shape)
    if tensor.is_leaf:
        tensor.requires_grad = bool(requires_grad)
        # A pickle leaves the gradient out, so the copy may lack one without having dropped it.
        if gradient is not None:
            tensor.grad = tensor.new_tensor(np.resize(gradient, own.shape))


def is_parameter(tensor: Any) -> bool:
    return type(tensor).__name__ == "Parameter"


def new_tensor(state: TensorState, as_parameter: bool) -> Any:
    """Return a tensor that has this state, or None if this process has not loaded PyTorch."""
    torch = sys.modules.get("torch")
    if torch is None:
        return None
    tensor = torch.tensor(state[0])
    if as_parameter:
        tensor = torch.nn.Parameter(tensor, requires_grad=False)
    set_tensor_state(tensor, state)
    return tensor
