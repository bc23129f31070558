"""What bazelw says about a diagnosis, a retry and the outcome. The diagnoses have lost their secrets already."""

from __future__ import annotations

from collections.abc import Sequence

from bazelw.model.attempt import Obstacle
from bazelw.model.change import AddFlags, Fix, Level, Wait
from bazelw.model.diagnosis import Diagnosis
from bazelw.report import edit_messages
from bazelw.report.blocks import COMMAND, SNIPPET, Block, Row, Tone, labelled

_LONGEST_EVIDENCE = 200
_OBSTACLES = {
    Obstacle.MODE: "the mode is explain",
    Obstacle.TEST_STARTED: "a test has run, and a retry would run it again",
    Obstacle.PROGRAM_STARTED: "the program has started",
    Obstacle.ANSWER_STARTED: "a retry could repeat what is on stdout already",
    Obstacle.INPUT_USED_UP: "an input of this command can be read only once",
    Obstacle.LIMIT: "max_attempts is reached",
    Obstacle.EDIT_LIMIT: "that is as many edits as one command tries; run it again to go on",
}


def _context(diagnosis: Diagnosis) -> list[Row]:
    cause = [("cause", diagnosis.cause)] if diagnosis.cause else []
    return [*cause, *((note.label, note.text) for note in diagnosis.notes), *labelled("checked", diagnosis.checked)]


def _price(diagnosis: Diagnosis) -> list[Row]:
    return [("note", diagnosis.fix_price)] if diagnosis.fix_price else []


def _joined(fixes: Sequence[Fix]) -> str:
    return ", ".join(map(str, fixes))


def retrying(diagnosis: Diagnosis, number: int, was_cut_short: bool, root: str) -> Block:
    rows = [*_context(diagnosis), *edit_messages.patch_in_short(diagnosis.fixes, root), *_price(diagnosis)]
    if was_cut_short and diagnosis.remedy.fix_spec.restarts:
        rows.append(("stopped", "the build early, since the fix makes it start over"))
    return Block(diagnosis.title, [*rows, ("retry", f"{_joined(diagnosis.fixes)} (attempt {number})")], diagnosis.id)


def asking(diagnosis: Diagnosis, root: str) -> Block:
    """What stands above a prompt."""
    rows = _context(diagnosis)
    if diagnosis.offers_edit:
        rows += [*edit_messages.whole_patch(diagnosis.fixes, root), *_price(diagnosis)]
        if diagnosis.level is Level.UNSAFE_EDIT:
            rows.append(("note", "A build can prove that this works. Whether it is wanted is your decision."))
    elif diagnosis.fixes:
        rows += [
            *labelled("help", diagnosis.advice),
            ("offer", f"a retry {_joined(diagnosis.fixes)}"),
            *_price(diagnosis),
        ]
    return Block(diagnosis.title, rows, diagnosis.id)


def explained(diagnosis: Diagnosis, obstacle: Obstacle | None, offers_fix: bool) -> Block:
    """Without `offers_fix` the fix goes unsaid, since it was tried or the build passed without it."""
    rows = [*_context(diagnosis), *labelled("help", diagnosis.advice)]
    if diagnosis.fixes and offers_fix:
        rows += [("offer", f"a retry {_joined(diagnosis.fixes)}"), *_price(diagnosis), *_why_not(diagnosis, obstacle)]
    return Block(diagnosis.title, rows, diagnosis.id, Tone.BAD)


def edit_offered(diagnosis: Diagnosis, root: str, command: str, obstacle: Obstacle | None) -> Block:
    """The patch takes the place of the advice. `obstacle` is what stopped an edit that had consent."""
    rows = [*_context(diagnosis), *edit_messages.patch_in_short(diagnosis.fixes, root), *_price(diagnosis)]
    rows += _why_not(diagnosis, obstacle) if obstacle else [edit_messages.how_to_apply(diagnosis.level, command)]
    return Block(diagnosis.title, rows, diagnosis.id, Tone.BAD)


def _why_not(diagnosis: Diagnosis, obstacle: Obstacle | None) -> list[Row]:
    if obstacle:
        return [("", f"Not applied: {_OBSTACLES[obstacle]}.")]
    if diagnosis.level is Level.ADVICE:
        return [("", "Not applied: the remedy is set to give advice only.")]
    where = "your own config file" if diagnosis.remedy.fix_spec.deletes else ".bazelw.toml"
    lines = [f"Not applied without consent. To give it for good, in {where}:", f"{SNIPPET}[remedies]"]
    return labelled("", [*lines, f'{SNIPPET}{diagnosis.id} = "auto"'])


def from_log(diagnosis: Diagnosis) -> Block:
    evidence, half = diagnosis.evidence, _LONGEST_EVIDENCE // 2
    if len(evidence) > _LONGEST_EVIDENCE:
        evidence = f"{evidence[:half]} ... {evidence[-half:]}"
    rows = [("seen", SNIPPET + evidence), *_context(diagnosis), *labelled("help", diagnosis.advice)]
    condition = f", if {diagnosis.fix_condition}" if diagnosis.fix_condition else ""
    rows += [("offer", f"a retry {fix}{condition}") for fix in diagnosis.fixes]
    return Block(diagnosis.title, rows, diagnosis.id, Tone.BAD)


def step_failed(fix: Fix, reason: str) -> Block:
    return Block(f"there is no retry {fix}, since that step failed", [("cause", reason)], tone=Tone.BAD)


def taken_back(fix: Fix, cause: str) -> Block:
    outcome = "is not proved" if fix.writes_files else "did not help"
    return Block(f"the retry {fix} {outcome}, so that is taken back", [("cause", cause[: 2 * _LONGEST_EVIDENCE])])


def _changes(diagnoses: Sequence[Diagnosis]) -> str:
    added, others = [], []
    for fix in (fix for diagnosis in diagnoses for fix in diagnosis.fixes):
        if all(isinstance(change, AddFlags) for change in fix.changes):
            added += [*fix.startup, *fix.flags]
        elif fix.writes_files:
            others.append("after the edits")
        else:
            others.append("after a retry" if isinstance(fix.changes[0], Wait) else str(fix))
    return ", ".join([f"with {' '.join(added)}", *dict.fromkeys(others)] if added else dict.fromkeys(others))


def built(
    diagnoses: Sequence[Diagnosis], remembered: Sequence[str], can_be_saved: bool, edited: Sequence[Row]
) -> Block:
    """Each diagnosis has the fixes that stayed. `remembered` are the flags that will be added from now on."""
    lines = []
    for diagnosis in diagnoses:
        for fix in (fix for fix in diagnosis.fixes if not (fix.writes_files or fix.is_guess)):
            rc_lines = [*(f"startup {option}" for option in fix.startup), *(f"build {flag}" for flag in fix.flags)]
            if diagnosis.fix_for_good:
                lines.append(diagnosis.fix_for_good)
            elif rc_lines and not remembered:
                rc_file = "~/.bazelrc" if diagnosis.remedy.fix_spec.is_transient else ".bazelrc"
                lines.append(f"add to {rc_file}, under the config in use if there is one:")
                lines += [SNIPPET + line for line in rc_lines]
    if remembered and can_be_saved:
        lines += ["it is remembered for these targets and flags; to share it, run:", f"{COMMAND}bazelw fixes save"]
    elif remembered:
        lines.append("it is remembered on this machine for a week (see: bazelw fixes)")
    rows = [*edited, *labelled("keep it", list(dict.fromkeys(lines)))]
    return Block(f"built {_changes(diagnoses)}", rows, tone=Tone.GOOD)


def gave_up(diagnoses: Sequence[Diagnosis], attempts: int, obstacle: Obstacle | None, edited: Sequence[Row]) -> Block:
    reason = _OBSTACLES[obstacle] if obstacle else "no untried fix is left"
    rows = [("so far", f"it gets further {_changes(diagnoses)}")] if diagnoses else []
    return Block(f"stopped after {attempts} attempts: {reason}", [*rows, *edited], tone=Tone.BAD)


def trying_without(flags: Sequence[str]) -> Block:
    return Block(
        f"the remembered {' '.join(flags)} may have caused this failure", [("retry", "without it, to find out")]
    )


def forgot(flags: Sequence[str], cause: str, is_retrying: bool = False) -> Block:
    rows = [("cause", cause), ("retry", "without it")] if is_retrying else [("cause", cause)]
    return Block(f"forgot the remembered {' '.join(flags)}", rows)


def not_to_blame(flags: Sequence[str]) -> Block:
    rows = [("help", "Go by the errors of the attempt before this last one.")]
    return Block(f"the build fails without {' '.join(flags)} too, so that stays remembered", rows)
