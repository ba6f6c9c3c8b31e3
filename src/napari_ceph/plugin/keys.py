"""Commands, and the keys that run them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from napari.utils.key_bindings import coerce_keybinding

# Runs a command, and shows the user why if it fails.
Attempt = Callable[[Callable[[], object]], object]

UNDO, REDO = ("Control-Z",), ("Control-Shift-Z",)


@dataclass(frozen=True)
class Command:
    label: str
    keys: tuple[str, ...]
    help: str
    run: Callable[[], object]
    repeats: bool = True

    @property
    def tooltip(self) -> str:
        keys = " or ".join(self.keys).replace("Control", "Ctrl").replace("-", "+")
        return f"{self.help} ({keys})" if keys else self.help


class Keys:
    """Commands bound on a viewer or a layer, which then gets its earlier keys back."""

    def __init__(self, commands: Iterable[Command], attempt: Attempt) -> None:
        self._holder: Any = None
        self._earlier: dict[Any, Any] = {}
        self._bindings = {
            coerce_keybinding(key): _handler(command, attempt)
            for command in commands
            for key in command.keys
        }

    def bind_to(self, holder: Any = None) -> None:
        if holder is self._holder:
            return
        for key, earlier in self._earlier.items():
            if self._holder.keymap.get(key) is self._bindings[key]:
                self._holder.bind_key(key, earlier, overwrite=True)
        self._holder, self._earlier = holder, {}
        for key, function in () if holder is None else self._bindings.items():
            self._earlier[key] = holder.keymap.get(key)
            holder.bind_key(key, function, overwrite=True)


def _handler(command: Command, attempt: Attempt) -> Callable[[Any], Any]:
    def once(holder: Any) -> Iterator[None]:
        attempt(command.run)
        yield  # napari ignores a held key until its generator has ended.

    return (lambda holder: attempt(command.run)) if command.repeats else once
