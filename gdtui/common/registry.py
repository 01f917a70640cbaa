"""A table of named parts, such as methods or models, that are imported when first used."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Generic, TypeVar

Part = TypeVar("Part")


class Registry(Mapping[str, Part], Generic[Part]):
    """Maps a name to ("module:attribute", title), where a module with no dot is inside `package`.

    Names and titles need no import, so `--help` can list them without loading numpy.
    """

    def __init__(self, package: str, entries: Mapping[str, tuple[str, str]]) -> None:
        self._package, self._entries = package, entries
        self._loaded: dict[str, Part] = {}

    def __getitem__(self, name: str) -> Part:
        if name not in self._loaded:
            module, attribute = self._entries[name][0].split(":")
            self._loaded[name] = getattr(
                import_module(module if "." in module else f"{self._package}.{module}"), attribute
            )
        return self._loaded[name]

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def title(self, name: str) -> str:
        return self._entries[name][1]
