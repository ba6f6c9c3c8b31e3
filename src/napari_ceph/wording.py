"""Counts and lists in sentences."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str], most: int = 5) -> str:
    shown = [*items[:most], f"{len(items) - most} more"] if items[most:] else items
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
