"""The ways to locate a ruler. The command line lists them without loading any."""

from enum import StrEnum


class Method(StrEnum):
    AUTO = "auto"
    COMB = "comb"
    VOTING = "voting"
