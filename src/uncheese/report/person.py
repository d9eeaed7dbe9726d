"""Says whether a person can do an exploit: its pace, and how exact it must be."""

from uncheese.report import words
from uncheese.results import Finding, Rate
from uncheese.runs import merged

FORGIVING = 0.5  # the share of mistimed runs that still work
EASY_WINDOW, HARD_WINDOW = 0.2, 0.05  # seconds
FASTEST = 8  # inputs a second, that fingers keep up


def pace(finding: Finding, step_seconds: float | None) -> str:
    """Gives the number of inputs, and how fast they come."""
    parts = []
    if moves := merged(finding.actions):
        steps, inputs = sum(move.hold for move in moves), words.count(len(moves), "input")
        took = _seconds(steps * step_seconds) if step_seconds else words.count(steps, "step")
        parts.append(f"{inputs} in {took}")
    if finding.policy:
        parts.append(f"{words.count(len(finding.policy), 'rule')} to follow")
    step = (
        f"A step is {_seconds(step_seconds)}."
        if step_seconds
        else "The game does not say how long a step is."
    )
    return f"It takes {', then '.join(parts) or 'no input'}. {step}"


def verdict(finding: Finding, step_seconds: float | None) -> str:
    moves, leeway = merged(finding.actions), finding.leeway
    seconds = sum(move.hold for move in moves) * (step_seconds or 0)
    if len(moves) > FASTEST and step_seconds and len(moves) > FASTEST * seconds:
        return f"Hardly: it needs {len(moves) / seconds:.0f} inputs a second."
    if not finding.inputs.plays_on and len(moves) < 2:
        return "Yes: there is no timing to get wrong."
    if leeway and leeway.reaction and not _forgives(leeway.reaction):
        late = _seconds(leeway.reaction_seconds) if leeway.reaction_seconds else "a step"
        hard = "Hardly" if leeway.reaction_seconds else "Only if the game waits for each input"
        return f"{hard}: it mostly fails for a player who reacts {late} late."
    timings = [each for each in (leeway.early, leeway.late) if each] if leeway else []
    if not timings and not (leeway and leeway.reaction):
        return "Not measured, since the budget ended first."
    if all(map(_forgives, timings)):
        return "Yes: it mostly still works when an input is a little early or late."
    if not step_seconds:
        return "Yes, if the game waits for each input. In real time, it needs exact timing."
    within = f"each input must come within {_seconds(step_seconds)}"
    if step_seconds >= EASY_WINDOW:
        return f"Yes, with some practice: {within}."
    return f"{'Only with much practice' if step_seconds >= HARD_WINDOW else 'Hardly'}: {within}."


def _forgives(mistimed: Rate) -> bool:
    return mistimed.successes >= FORGIVING * mistimed.trials


def _seconds(seconds: float) -> str:
    return f"{seconds:.2g} s" if seconds < 10 else words.duration(seconds)
