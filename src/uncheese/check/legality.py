"""Tells inputs that a patch has rightly stopped from inputs that were never really played."""

from uncheese.check.build import Build
from uncheese.errors import GameUnusable, UsageError, nearest_name
from uncheese.offers import family_of
from uncheese.patterns import unmet
from uncheese.runs import Ending, Inputs
from uncheese.search.audit import Played


def require_played(build: Build, played: Played, offered_then: list[str] | None) -> str:
    """Refuses runs that could pass for a fix and show nothing. Call it after the search.

    It returns a sentence on the actions that are now refused, if there are any.
    """
    valid = [(run, outcome) for run, outcome in played if not outcome.invalid and run.inputs.steps]
    never_began = [each for _, each in valid if not each.steps and each.ending is Ending.TERMINATED]
    if 2 * len(never_began) > len(valid) or (valid and not build.steps):
        raise GameUnusable(
            "The game is over, or offers no action, at the reset. Did the level load?"
        )
    skipped = [outcome.skipped_names(run.inputs) for run, outcome in valid]
    mostly = {
        name for name in set().union(*skipped) if 2 * sum(name in s for s in skipped) > len(valid)
    }
    gone, sentences = sorted(unmet(mostly, build.offered)), []
    if gone:
        here = set(build.info.actions or ()).union(*(outcome.offered for _, outcome in valid))
        _require_no_new_name(gone, here, offered_then)
        sentences.append(f"The game no longer has {_listed(gone)}, and no new action in its place.")
    if refused := sorted(mostly - set(gone)):
        sentences.append(f"The game still has {_listed(refused)}, but refuses that in its turn.")
    return " ".join(sentences)


def require_listed(build: Build, inputs: Inputs, offered_then: list[str] | None) -> None:
    """Refuses at once an action that the game's own list shows to be renamed."""
    likes = (rule.like for rule in inputs.policy if rule.like and build.info.lists_all)
    gone = [*filter(build.info.lacks, inputs.action_names), *unmet(likes, build.info.actions or ())]
    if gone := sorted(gone):
        _require_no_new_name(gone, set(build.info.actions or ()), offered_then)


def _require_no_new_name(gone: list[str], now: set[str], then: list[str] | None) -> None:
    """An action that has gone while another has come may only be renamed."""
    known = set(then or ())
    if new := sorted(name for name in now - known if family_of(name) not in known):
        likeliest = nearest_name(gone[0], new, closeness=0) or new[0]
        cause = f"and {likeliest!r} is new" if then else f"but it has {likeliest!r}"
        raise UsageError(
            f"The game has no action {gone[0]!r}, {cause}. If it was renamed, rename it in the "
            f'inputs too. If it was removed, add {_listed(new)} to "offered" in the file.'
        )


def _listed(names: list[str]) -> str:
    return ", ".join(map(repr, names[:8])) + (f" and {len(names) - 8} more" if names[8:] else "")
