"""The evidence holds when something stands between PyTorch's gradient and its step."""

import pytest
from debugging import TORCH_PYTHON, edited, needs_torch

pytestmark = needs_torch

PLAIN = """\
import torch
torch.manual_seed(0)
X = torch.randn(32, 2)
y = X @ torch.tensor([[2.0], [-1.0]]) + 0.1 * torch.randn(32, 1)
model = torch.nn.Linear(2, 1)
optimiser = torch.optim.SGD(model.parameters(), lr=0.1)
"""
SCHEDULER = (
    PLAIN
    + """\
schedule = torch.optim.lr_scheduler.StepLR(optimiser, 20, gamma=0.5)
for step in range(40):
    optimiser.zero_grad()
    loss = ((model(X) - y) ** 2).mean()
    loss.backward()
    optimiser.step()
    schedule.step()
"""
)
CLOSURE = edited(PLAIN, "SGD", "LBFGS", "lr=0.1", "lr=0.2, max_iter=3") + (
    """\
def closure():
    optimiser.zero_grad()
    loss = ((model(X) - y) ** 2).mean()
    loss.backward()
    return loss
for step in range(12):
    print(optimiser.step(closure).item())
"""
)
SCALER = (
    PLAIN
    + """\
scaler = torch.amp.GradScaler("cpu")
for step in range(40):
    optimiser.zero_grad()
    loss = ((model(X) - y) ** 2).mean()
    scaler.scale(loss).backward()
    scaler.step(optimiser)
    scaler.update()
"""
)
ACCUMULATION = (
    PLAIN
    + """\
for epoch in range(20):
    for part in range(4):
        loss = ((model(X[part::4]) - y[part::4]) ** 2).mean() / 2
        loss.backward()
        if part % 2 == 1:
            optimiser.step()
            optimiser.zero_grad()
"""
)
# The noise alone has a mean square of 0.01.
FITS = "((model(X) - y) ** 2).mean() < 0.02"

SOUND = {
    "scheduler": SCHEDULER,
    "closure": CLOSURE,
    "scaler": SCALER,
    "accumulation": ACCUMULATION,
}
BROKEN = {
    "a high rate under a scheduler": (
        "rate-too-high",
        edited(SCHEDULER, "lr=0.1)", "lr=3.0)  # here"),
    ),
    "a closure that never clears": (
        "not-reset",
        edited(CLOSURE, "    optimiser.zero_grad()\n", "", "backward()", "backward()  # here"),
    ),
    "a low rate under a scaler": ("rate-too-low", edited(SCALER, "lr=0.1)", "lr=1e-5)  # here")),
    "accumulation that never clears": (
        "not-reset",
        edited(
            ACCUMULATION,
            *("            optimiser.zero_grad()\n", "", "backward()", "backward()  # here"),
        ),
    ),
    "an optimiser of another model": (
        "no-update",
        edited(
            SCHEDULER,
            *("model = torch", "draft = torch.nn.Linear(2, 1)\nmodel = torch"),
            *("model.parameters(), lr=0.1)", "draft.parameters(), lr=0.1)  # here"),
        ),
    ),
}


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_descent_is_not_accused_and_keeps_the_learners_names(assert_sound, name):
    found = assert_sound(SOUND[name], TORCH_PYTHON)
    assert sorted(found.parameters) == ["model.bias", "model.weight"]
    assert "model.weight" in found.finding.message


@pytest.mark.parametrize("name", BROKEN)
def test_a_fault_is_named_and_mended(assert_mended, name):
    code, source = BROKEN[name]
    assert "#" not in assert_mended(source, code, FITS, TORCH_PYTHON).finding.message
