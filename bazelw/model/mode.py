"""How much the user lets bazelw do. docs/settings.md describes each value."""

from enum import Enum


class Mode(Enum):
    AUTO = "auto"
    FIX = "fix"
    ASK = "ask"
    STRICT = "strict"
    EXPLAIN = "explain"
    OFF = "off"


class Permission(Enum):
    """What the settings say of one remedy."""

    AUTO = "auto"
    ASK = "ask"
    ADVICE = "advice"
    OFF = "off"


class Answer(Enum):
    """An answer at the prompt that holds for a remedy from then on."""

    ALWAYS = "always"
    NEVER = "never"
