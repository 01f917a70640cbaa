"""What a fit predicts for new examples."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from gdtui.common.progress import ProgressCallback, ignore_progress
from gdtui.engine import DataFit
from gdtui.inputs.examples import Cell, Examples, place_in_words, read_examples
from gdtui.lab.scene import Scene
from gdtui.settings.parts import METHODS
from gdtui.text import count, num


def predict(
    scene: Scene, typed: Sequence[str], on_progress: ProgressCallback = ignore_progress
) -> "Predictions":
    """Each of `typed` is one example's values, or else the only one is a file's name."""
    return Predictions(scene, read_examples(scene.loaded, typed, scene.setup.settings, on_progress))


class Predictions:
    def __init__(self, scene: Scene, examples: Examples) -> None:
        fit, params = scene.problem, scene.run.params
        assert isinstance(fit, DataFit)
        self._examples, self.count, self.notes = examples, len(examples.complete), examples.notes
        if scene.rivals:
            self.notes += (f"The predictions are those of {METHODS.title(scene.run.method)}.",)
        self._target, self._labels = fit.data.target_name, fit.data.labels or ()
        if self._labels:
            self._numbers = fit.chances(params, examples.features)
        else:
            self._numbers = fit.predict(params, examples.features)[:, None]

    def _answers(self) -> Iterator[list[Cell]]:
        """For each row: the number; or the likeliest label and every label's chance; or nothing."""
        numbers = iter(self._numbers)
        for complete in self._examples.complete:
            row = next(numbers).tolist() if complete else []
            if not math.isfinite(sum(row)):
                row = []
            yield [self._labels[row.index(max(row))], *row] if row and self._labels else row

    def values(self) -> list[Cell | None]:
        """The number; with two labels, the chance of the second; with more, the likeliest."""
        place = -1 if len(self._labels) == 2 else 0
        return [answer[place] if answer else None for answer in self._answers()]

    def rows(self) -> Iterator[list[Cell]]:
        """The header, then each example as it was given, with its prediction."""
        added = [
            f"predicted {self._target}",
            *(f"probability of {label}" for label in self._labels),
        ]
        yield [*self._examples.names, *added]
        # A label such as -1 is a number again, or it would be guarded as a formula would.
        spelled = {label: int(label) for label in self._labels if re.fullmatch(r"-\d+", label)}
        for cells, answer in zip(self._examples.cells(), self._answers(), strict=True):
            first, *rest = answer or [""] * len(added)
            yield [*cells, spelled.get(str(first), first), *rest]

    def sentences(self, most: int = 10) -> list[str]:
        pairs = islice(zip(self._examples.cells(), self._answers(), strict=True), most)
        said = [f"At {self._place(cells)}: {self._said(answer)}" for cells, answer in pairs]
        if self.count > most:
            said.append(f"That is the first {most} of {count(self.count, 'prediction')}.")
        return [*self.notes, *said]

    def _place(self, cells: Sequence[Cell]) -> str:
        return place_in_words([cells[at] for at in self._examples.used])

    def _said(self, answer: list[Cell]) -> str:
        if not answer:
            return "no prediction"
        if not self._labels:
            return f"{self._target} = {num(float(answer[0]))}"
        label = self._labels[1] if len(self._labels) == 2 else str(answer[0])
        chance = num(100 * float(answer[1 + self._labels.index(label)]), 3)
        return f"{chance}% probability that {self._target} is {label}"
