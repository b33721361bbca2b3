"""The explorer's two themes, in colours that a 256-colour terminal shows exactly."""

from textual.theme import Theme

DARK = Theme(
    "groupup-dark",
    primary="#87afff",
    accent="#ffd75f",
    error="#ff8787",
    foreground="#dadada",
    background="#121212",
    surface="#1c1c1c",
    panel="#262626",
    variables={
        "border-blurred": "#4e4e4e",
        "text": "#eeeeee",
        "text-muted": "#9e9e9e",
        "block-cursor-background": "#3a3a3a",
        "block-cursor-foreground": "#ffffff",
        "block-cursor-blurred-background": "#262626",
        "block-cursor-blurred-text-style": "bold",
    },
)
LIGHT = Theme(
    "groupup-light",
    primary="#005fd7",
    accent="#af5f00",
    error="#d70000",
    foreground="#262626",
    background="#ffffff",
    surface="#eeeeee",
    panel="#e4e4e4",
    dark=False,
    variables={
        "border-blurred": "#b2b2b2",
        "text": "#121212",
        "text-muted": "#626262",
        "block-cursor-background": "#afd7ff",
        "block-cursor-foreground": "#000000",
        "block-cursor-blurred-background": "#eeeeee",
        "block-cursor-blurred-text-style": "bold",
    },
)
