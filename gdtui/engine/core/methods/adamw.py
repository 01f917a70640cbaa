"""AdamW: Adam, and at each step every parameter also shrinks by α·λ of itself."""

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.loop import Memory
from gdtui.engine.core.methods.adam import Adam, adam
from gdtui.settings.parts import Setting
from gdtui.settings.readers import not_negative

WEIGHT_DECAY = Setting(
    "weight_decay",
    0.01,
    not_negative,
    "L",
    "Each step also shrinks every parameter by alpha times L of itself.",
    "λ",
)


def adamw(
    k: int,
    w: Vector,
    gradient: Vector,
    memory: Memory,
    *,
    beta: float,
    beta2: float,
    eps: float,
    weight_decay: float,
) -> tuple[Vector, Memory]:
    direction, memory = adam(k, w, gradient, memory, beta=beta, beta2=beta2, eps=eps)
    return direction + weight_decay * w, memory


class AdamW(Adam):
    direction = staticmethod(adamw)
    rule = (*Adam.rule[:-1], "w ← w − α·(M / √S + λw)")
    declares = (*Adam.declares, WEIGHT_DECAY)
    biased_by = ("weight_decay",)

    def suggest(self, distance: float) -> dict[str, float]:
        """The decay takes α·λ of each parameter, which must be a small share."""
        decay = self.settings.weight_decay
        return super().suggest(min(distance, 1 / decay) if decay else distance)
