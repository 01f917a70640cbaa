"""A file that is open in the built-in editor. Neither its text nor the disk's is ever lost."""

import stat
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path

from gdtui.common.errors import InputError
from gdtui.common.files import replace_file
from gdtui.course.exercises.grader import read_source


class Draft:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._failure = self._conflict = ""
        self._load(read_source(path))

    def _load(self, content: bytes) -> None:
        try:
            self.text = self._saved_text = content.decode("utf-8-sig")
        except UnicodeError:
            raise InputError(f"{self.path} is not UTF-8 text. Save it as UTF-8 first.") from None
        self._on_disk = content

    @property
    def trouble(self) -> str:
        """What the learner should know about the file, or ''."""
        return self._failure or self._conflict

    @property
    def is_saved(self) -> bool:
        return self.text == self._saved_text

    def follow_disk(self) -> bool:
        """Takes in what another program has saved, unless there is typing to lose."""
        if not self.is_saved or (content := read_source(self.path)) == self._on_disk:
            return False
        self._load(content)
        return True

    def save(self) -> bool:
        """Whether the text is now in the file. If it is not, `trouble` says why."""
        if self.is_saved and self.path.exists():
            return True
        try:
            # Renaming onto a link would replace the link, and not the file.
            target, content, mode = self.path.resolve(), self.text.encode(), 0o600
            with suppress(FileNotFoundError):
                mode = stat.S_IMODE(target.stat().st_mode)
                if (theirs := target.read_bytes()) not in (self._on_disk, content):
                    self._keep_beside(theirs, mode)
            replace_file(target, content, mode)
        except OSError as error:
            self._failure = (
                f"Cannot save {self.path.name}: {error.strerror}. Your text is still here."
            )
            return False
        self._on_disk, self._saved_text, self._failure = content, self.text, ""
        return True

    def _keep_beside(self, theirs: bytes, mode: int) -> None:
        names = (self.path.with_stem(f"{self.path.stem}_other_{number}") for number in count(1))
        other = next(path for path in names if not path.exists())
        replace_file(other, theirs, mode)
        self._on_disk = theirs
        self._conflict = f"Another program changed this file too. Its version is in {other.name}."

    def rescue(self) -> str:
        """For text that cannot be saved as the app ends. Returns where it is, or else the text."""
        with suppress(OSError):
            path = Path(tempfile.mkdtemp(prefix="gdtui-")) / self.path.name
            replace_file(path, self.text.encode(), 0o600)
            return f"{self.path} could not be saved, so your text is in {path}."
        return f"{self.path} could not be saved. Copy your text from here:\n\n{self.text}"
