"""One method at several rates at once."""

from dataclasses import replace

from gdtui.lab.builder import Job, can_scale, with_same_scaling
from gdtui.lab.scene import Scene
from gdtui.lab.switching import BASELINE, with_method
from gdtui.text import num
from gdtui.views.parts.rivals import RivalsView

# The rates to compare when a page names none: shares of the limit, or else of the chosen rate.
_OF_LIMIT = (0.02, 0.1, 0.45, 0.9, 1.1)
_OF_CHOSEN = (0.1, 0.3, 1, 2, 4)


class RatesView(RivalsView):
    sets_rate = True

    def build(self, scene: Scene, job: Job) -> Scene:
        own, rates = with_same_scaling(scene), scene.setup.rates
        if scene.refusal or "alpha" in own.idle():
            scale = own.scale if can_scale(own, job.problem) else False
            own = with_method(own, BASELINE).replaced(scale=scale)
        if not rates:
            chosen = job.run(own.replaced(alpha=None), 0).plan
            limit = chosen.rate_limit
            unit, shares = (limit, _OF_LIMIT) if limit else (chosen.alpha, _OF_CHOSEN)
            rates = tuple(float(f"{share * (unit or 1.0):.2g}") for share in shares)
        rivals = [
            job.rival(f"α {num(rate, 4)}", own.replaced(alpha=rate), scene.setup.step)
            for rate in dict.fromkeys(rates)
        ]
        return replace(scene, rivals=tuple(rivals))


VIEW = RatesView()
