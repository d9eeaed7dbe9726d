"""Tells which errors only follow from another, as those do that one missing node sets off."""

from uncheese.results import Finding
from uncheese.runs import ERROR, Outcome


class Causes:
    """Keeps for each error those that came before it in its step, every time that it was seen."""

    def __init__(self) -> None:
        self._before: dict[str, set[str]] = {}  # by their places in the code

    def see(self, outcome: Outcome) -> None:
        steps: dict[int, set[str]] = {}
        for hit in outcome.hits:
            if hit.oracle == ERROR and (code := hit.signature.code):
                # What a start logs comes of all its scenes and scripts, each by itself.
                earlier = steps.setdefault(hit.step, set()) if hit.signature.length else set()
                self._before[code] = self._before.get(code, earlier) & earlier
                earlier.add(code)

    def joined(self, findings: list[Finding]) -> list[Finding]:
        """Returns the findings less those that follow another, each of which that other lists."""
        errors = {each.signature.code: each for each in findings if each.oracle == ERROR}
        leaders = {code: self._before.get(code, set()) & errors.keys() for code in errors}
        followers: dict[str, list[Finding]] = {}
        for code, own in leaders.items():
            if first := min((each for each in own if not leaders[each]), default=None):
                followers.setdefault(first, []).append(errors[code])
        folded = [each for own in followers.values() for each in own]
        return [
            _with_followers(each, followers.get(each.signature.code, []))
            for each in findings
            if not any(each is other for other in folded)
        ]


def _with_followers(finding: Finding, followers: list[Finding]) -> Finding:
    if not followers or finding.oracle != ERROR:
        return finding
    causes = dict.fromkeys([*finding.followed_by, *(each.cause for each in followers)])
    return finding.model_copy(update={"followed_by": list(causes)})
