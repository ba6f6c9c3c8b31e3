"""Help for people who write no Python."""

from typing import Any

from typer.core import TyperArgument, TyperCommand


class PlainCommand(TyperCommand):
    """Typer would print `<bool>` beside a flag, and `{PATH}` as `<list[Path]>`."""

    def get_params(self, ctx: Any) -> list[Any]:
        parameters: list[Any] = super().get_params(ctx)
        for each in parameters:
            if isinstance(each, TyperArgument) or each.is_flag:
                vars(each)["display_type_rich"] = lambda ctx: None
        return parameters

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        pieces = super().collect_usage_pieces(ctx)
        return [piece.replace("{", "").replace("}", "") for piece in pieces]
