"""Where the shipped files are, and how to write one without destroying another."""

from pathlib import Path

from gdtui.errors import InputError

LESSONS = Path(__file__).parent / "lessons"
ASSETS = Path(__file__).parent / "assets"


def write_new(path: Path, content: str) -> None:
    try:
        with path.open("x", encoding="utf-8", newline="") as file:
            file.write(content)
    except FileExistsError:
        raise InputError(f"{path} already exists. Move it, or choose another name.") from None
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
