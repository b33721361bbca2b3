"""groupup [DATA]"""

import click

from engine.recipe import Recipe
from tui.commands.options import takes_recipe
from tui.commands.output import current_look, terminal_options


@click.command()
@takes_recipe(default="blobs")
@terminal_options
def explore(recipe: Recipe) -> None:
    """Open DATA in the explorer. This is the default command."""
    recipe.sample  # noqa: B018  A mistyped name is refused before the screen is taken over.
    from tui.app import Explorer

    app = Explorer(recipe, current_look())
    if refusal := app.run():
        raise refusal
    raise SystemExit(app.return_code)
