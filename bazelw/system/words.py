"""Small helpers for putting names into sentences."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


def nearest(word: str, candidates: Iterable[str], cutoff: float = 0.7) -> str | None:
    import difflib

    matches = difflib.get_close_matches(word[:200], list(candidates), n=1, cutoff=cutoff)
    return matches[0] if matches else None


def listing(items: Iterable[str], most: int = 3) -> str:
    """`a`, `a and b`, or `a, b, c and 4 more`."""
    names = list(dict.fromkeys(items))
    if len(names) > most:
        names[most:] = [f"{len(names) - most} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def unknown(kind: str, word: str, valid: Iterable[str]) -> str:
    """Says that `word` is no valid `kind`, and what was probably meant."""
    choices = sorted(valid)
    guess = nearest(word, choices, cutoff=0.5)
    hint = f"did you mean '{guess}'?" if guess else f"valid: {listing(choices, 8)}"
    return f"unknown {kind} '{word}'; {hint}"


def gigabytes(size: float) -> str:
    return f"{size / 2**30:.1f} GB"
