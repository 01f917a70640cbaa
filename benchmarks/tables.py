from collections.abc import Iterable, Sequence


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, each row as soon as it is measured."""
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()


def ms(seconds: float) -> str:
    return f"{seconds * 1e3:,.{int(seconds < 0.1)}f} ms"


def times(ratio: float) -> str:
    return f"{ratio:.{int(ratio < 10)}f}×"
