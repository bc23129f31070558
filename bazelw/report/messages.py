"""What bazelw says about a diagnosis, a retry and the outcome."""

from __future__ import annotations

from collections.abc import Sequence

from bazelw.diagnose.findings import Diagnosis, Fix
from bazelw.diagnose.remedy import fill
from bazelw.report.blocks import COMMAND, SNIPPET, Block, Row, labelled
from bazelw.system.masking import mask

Mend = tuple[Diagnosis, Fix]
_LONGEST_EVIDENCE = 200


def _context(diagnosis: Diagnosis) -> list[Row]:
    return [
        *labelled("cause", [diagnosis.cause] * bool(diagnosis.cause)),
        *labelled("checked", diagnosis.finding.checked),
    ]


def _note(diagnosis: Diagnosis) -> list[Row]:
    return [("note", fill(diagnosis.spec.note, diagnosis.facts))] if diagnosis.spec.note else []


def retrying(diagnosis: Diagnosis, fixes: Sequence[Fix], attempt: int, was_cut_short: bool) -> Block:
    stopped = [("stopped", "the build early, since the fix makes it start over")] * (
        was_cut_short and diagnosis.spec.restarts
    )
    retry = ("retry", f"{', '.join(map(str, fixes))} (attempt {attempt})")
    return Block(diagnosis.title, [*_context(diagnosis), *_note(diagnosis), *stopped, retry], diagnosis.id)


def explained(diagnosis: Diagnosis, withheld: str = "", is_prompt: bool = False) -> Block:
    """`withheld` is why a fix that was proved is not applied."""
    rows = _context(diagnosis)
    if not (is_prompt and diagnosis.finding.choices):
        rows += labelled("help", diagnosis.advice)
    if diagnosis.fixes:
        rows += [("offer", "a retry " + ", ".join(map(str, diagnosis.fixes))), *_note(diagnosis)]
    if diagnosis.fixes and withheld:
        rows.append(("", f"Not applied: {withheld}."))
    elif diagnosis.fixes and not is_prompt:
        where = "your own config file" if diagnosis.spec.deletes else ".bazelw.toml"
        rows += [("", f"Not applied without consent. To give it for good, in {where}:")]
        rows += [("", f"{SNIPPET}[remedies]"), ("", f'{SNIPPET}{diagnosis.id} = "auto"')]
    return Block(diagnosis.title, rows, diagnosis.id, style="bold yellow" if is_prompt else "bold red")


def from_log(diagnosis: Diagnosis) -> Block:
    rows = [("seen", SNIPPET + evidence_of(diagnosis)), *_context(diagnosis), *labelled("help", diagnosis.advice)]
    for fix in diagnosis.fixes:
        condition = fill(diagnosis.spec.condition, diagnosis.facts)
        rows.append(("offer", f"a retry {fix}" + (f", if {condition}" if condition else "")))
    return Block(diagnosis.title, rows, diagnosis.id, style="bold red")


def evidence_of(diagnosis: Diagnosis) -> str:
    line, half = mask(diagnosis.evidence), _LONGEST_EVIDENCE // 2
    return line if len(line) <= _LONGEST_EVIDENCE else f"{line[:half]} ... {line[-half:]}"


def _changes(mends: Sequence[Mend]) -> str:
    summaries = ["after a retry" if fix.pause else str(fix) for _, fix in mends]
    added = " ".join(one.removeprefix("adding ") for one in summaries if one.startswith("adding "))
    others = dict.fromkeys(one for one in summaries if not one.startswith("adding "))
    return ", ".join([*[f"with {added}"] * bool(added), *others])


def mended(mends: Sequence[Mend], is_remembered: bool) -> Block:
    lasting = []
    for diagnosis, fix in mends:
        lines = [*(f"startup {word}" for word in fix.startup), *(f"build {word}" for word in fix.flags)]
        if diagnosis.spec.keep:
            lasting.append(fill(diagnosis.spec.keep, diagnosis.facts))
        elif lines and not is_remembered:
            lasting += [
                "add to .bazelrc, under the config in use if there is one:",
                *(SNIPPET + line for line in lines),
            ]
    if is_remembered:
        lasting += ["it is remembered for this workspace; to share it, run:", f"{COMMAND}bazelw fixes save"]
    return Block(f"built {_changes(mends)}", labelled("keep it", list(dict.fromkeys(lasting))), style="bold green")


def gave_up(mends: Sequence[Mend], attempts: int, obstacle: str) -> Block:
    headline = f"stopped after {attempts} attempts: {obstacle or 'no untried fix is left'}"
    return Block(headline, [("last run", _changes(mends))], style="bold red")


def dropped(words: Sequence[str], retrying: bool) -> Block:
    rows = [("cause", "this failure points at it"), *[("retry", "without it")] * retrying]
    return Block(f"forgot the remembered {' '.join(words)}", rows)
