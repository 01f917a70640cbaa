"""How near to the answer a number must be."""

from typing import NamedTuple

from gdtui.common.errors import InputError
from gdtui.settings.readers import as_number


class Tolerance(NamedTuple):
    """By default, an answer that is rounded to three figures is right."""

    amount: float = 0.005
    is_share: bool = True

    def accepts(self, given: float, wanted: float) -> bool:
        allowed = self.amount * (abs(wanted) if self.is_share else 1)
        rounding = 1e-12 * abs(wanted) if wanted else 1e-15
        return abs(given - wanted) <= allowed + rounding


ROUNDED = Tolerance()


def as_tolerance(value: object) -> Tolerance:
    text = str(value).strip()
    is_share = text.endswith(("%", "％"))
    amount = as_number(text[:-1]) / 100 if is_share else as_number(text)
    if amount < 0:
        raise InputError(f'it must be 0 or more, or a share such as "2%", not {value}.')
    return Tolerance(amount, is_share)
