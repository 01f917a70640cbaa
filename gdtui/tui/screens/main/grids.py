"""The grids in which the panel's panes stand, for each shape of room. Textual lays them out."""

from typing import NamedTuple

_RUN_WIDTH, _WIDEST_RUN = 48, 64
_LEAST_PICTURE_ROWS = 8
_BORDER_ROWS = 2
_ROWS_LEFT_FOR_THE_RUN = 5
# The least columns and rows for each grid, which are tried in this order.
_FOR_A_TALL_PICTURE, _FOR_A_WIDE_PICTURE = (100, 26), (72, 28)
_FOR_FOUR_CORNERS, _FOR_ONE_COLUMN = (76, 0), (0, 34)
_LONG_AND_LOW = 3.2  # columns a row
_FOUR_CORNERS = (("picture", "history"), ("run", "verdict"))


class Grid(NamedTuple):
    """Two columns. Each row names its panes, and one that stands alone takes both columns."""

    rows: tuple[tuple[str, ...], ...]
    width: int
    right: int  # the width of the right column

    @property
    def has_verdict_beside_run(self) -> bool:
        return self.rows == _FOUR_CORNERS

    def without(self, *absent: str) -> "Grid":
        rows = (tuple(name for name in row if name not in absent) for row in self.rows)
        return Grid(tuple(row for row in rows if row), self.width, self.right)

    def width_of(self, name: str) -> int:
        row = next((row for row in self.rows if name in row), (name,))
        if len(row) == 1:
            return self.width
        return self.right if row[1] == name else self.width - self.right

    def spans(self, name: str) -> tuple[int, int]:
        """How many columns and rows the pane takes; (0, 0) if it is absent."""
        rows = [row for row in self.rows if name in row]
        return (3 - len(rows[0]) if rows else 0), len(rows)

    def run_rows(self, height: int) -> int:
        """How many lines the run may have before it crowds the pictures."""
        if ("picture", "run") in self.rows:
            return height * 2 // 5
        return height // 3 + 1 if ("run", "verdict") in self.rows else max(height // 4 + 1, 5)

    def fitted(self, height: int, lines: dict[str, int]) -> tuple["Grid", tuple[str, ...]]:
        """With its rows' heights. What a short verdict leaves beside the run goes to the loss."""
        heights = self._heights(height, lines)
        if self.has_verdict_beside_run:
            verdict = lines["verdict"] + _BORDER_ROWS
            if (spare := int(heights[1]) - verdict) > 1:
                rows = (("picture", "history"), ("run", "history"), ("run", "verdict"))
                return Grid(rows, self.width, self.right), (heights[0], str(spare), str(verdict))
        return self, heights

    def _heights(self, height: int, lines: dict[str, int]) -> tuple[str, ...]:
        """Words get the rows that they need, the verdict first, and pictures share the rest."""
        only_pictures = sum(lines.keys().isdisjoint(row) for row in self.rows)
        spare, fixed = height - _LEAST_PICTURE_ROWS * only_pictures, {}
        for row in reversed(self.rows):
            if wanted := [lines[name] + _BORDER_ROWS for name in row if name in lines]:
                least = height * 3 // 10 if "history" in row else 0
                most = spare if "run" in row else spare - _ROWS_LEFT_FOR_THE_RUN
                fixed[row] = max(min(max(*wanted, least), most), _BORDER_ROWS + 1)
                spare -= fixed[row]
        shares = {row: "3fr" if "picture" in row else "2fr" for row in self.rows}
        return tuple(str(fixed.get(row, shares[row])) for row in self.rows)


def grid_for(width: int, height: int, has_history: bool) -> Grid:
    def has_room(least: tuple[int, int]) -> bool:
        return width >= least[0] and height >= least[1]

    run = min(max(width * 9 // 20, _RUN_WIDTH), _WIDEST_RUN)
    if has_history and has_room(_FOR_A_TALL_PICTURE) and width >= _LONG_AND_LOW * height:
        return Grid((("picture", "history"), ("picture", "run"), ("verdict",)), width, run)
    if has_room(_FOR_A_WIDE_PICTURE):
        return Grid((("picture",), ("history", "run"), ("verdict",)), width, run)
    if has_room(_FOR_FOUR_CORNERS):
        return Grid(_FOUR_CORNERS, width, width * 3 // 8)
    if has_room(_FOR_ONE_COLUMN):
        return Grid((("picture",), ("history",), ("run",), ("verdict",)), width, width // 2)
    return Grid((("picture", "history"), ("run",), ("verdict",)), width, width * 2 // 5)
