"""A run's charts as a file for a report."""

import io
import os
import re
import shlex
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from gdtui.common.errors import InputError
from gdtui.common.files import created
from gdtui.lab.scene import Scene

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Without a date, the same run gives the same file.
_METADATA = {".svg": {"Date": None}, ".png": {}, ".pdf": {"CreationDate": None}}
_STYLE = {
    "text.parse_math": False,  # a $ in a column's name is a dollar sign
    "svg.hashsalt": "gdtui",
    "pdf.fonttype": 42,
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.fontsize": 8,
}
# matplotlib's own font has no Chinese, Japanese or Korean, so those installed stand in for it.
_OTHER_FONTS = re.compile(
    r"Noto Sans CJK|PingFang|Hiragino Sans|WenQuanYi|Arial Unicode|Droid Sans F"
)
_PANEL_INCHES = (4.2, 3.5)


def check_figure(path: Path) -> None:
    """Refuse now what would be refused after a long run."""
    if path.suffix.lower() not in _METADATA:
        raise InputError(f"A figure's name must end in .svg, .png or .pdf, and {path} does not.")
    if os.path.lexists(path):
        raise InputError(f"{path} already exists. Move it, or choose another name.")
    if not os.path.isdir(path.parent):  # noqa: PTH112
        raise InputError(f"There is no folder {path.parent}. Make it, or choose another.")
    _require_matplotlib()


def _require_matplotlib() -> None:
    if not find_spec("matplotlib"):
        raise InputError(
            "Figures need matplotlib, which is not installed. To add it, run: "
            f"{shlex.quote(sys.executable)} -m pip install matplotlib "
            "(with pipx: pipx inject gdtui matplotlib)"
        )


@contextmanager
def _style() -> Iterator[None]:
    import matplotlib.style
    from matplotlib.font_manager import get_font_names

    fonts = {"font.family": ["DejaVu Sans", *sorted(filter(_OTHER_FONTS.match, get_font_names()))]}
    # Warnings about a missing glyph or an empty axis would be written over the app's screen.
    with (
        matplotlib.style.context(["default", _STYLE | fonts]),
        warnings.catch_warnings(action="ignore"),
    ):
        yield


def make_figure(scene: Scene) -> "Figure":
    _require_matplotlib()
    from matplotlib.figure import Figure

    from gdtui.export.panels import panels, title

    with _style():
        chosen = panels(scene)
        size = (_PANEL_INCHES[0] * len(chosen), _PANEL_INCHES[1])
        figure = Figure(size, dpi=200, layout="constrained")
        figure.suptitle(title(scene, 55 * len(chosen)), fontsize=10)
        for draw, axes in zip(
            chosen, figure.subplots(1, len(chosen), squeeze=False)[0], strict=True
        ):
            draw(scene, axes)
    return figure


def save_figure(scene: Scene, path: Path) -> None:
    check_figure(path)
    content, suffix = io.BytesIO(), path.suffix.lower()
    with _style():
        make_figure(scene).savefig(content, format=suffix[1:], metadata=_METADATA[suffix])
    with created(path) as file:
        file.buffer.write(content.getvalue())
