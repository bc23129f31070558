"""One module for each language. See deps/language.py for what each must have."""

from bazelw.deps.language import Language
from bazelw.deps.languages import go, java, kotlin, proto, python, rust, typescript

ALL: tuple[Language, ...] = (java, kotlin, python, go, proto, typescript, rust)
