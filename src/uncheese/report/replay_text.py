"""A replay in the terminal, step by step."""

from itertools import groupby

from rich.console import Console

from uncheese.report import words
from uncheese.report.endings import ENDINGS
from uncheese.report.terminal import say
from uncheese.results import Finding
from uncheese.runs import Moment, Values
from uncheese.scenario.fields import fields_of
from uncheese.study.replay import Replay

MOST_PARTS = 12  # of one line
MOST_ITEMS_OF_A_LIST = 4
LONGEST_VALUE = 60


def print_replay(console: Console, replay: Replay) -> None:
    live, outcome = replay.live, replay.outcome
    start = words.values(live.inputs.setup | live.inputs.parameters)
    say(console, f"Seed {live.seed}{f', with {start}' if start else ''}", "bold")
    before: Values = {}
    for moment in live.moments:
        fields = fields_of(moment.state)
        say(
            console,
            f"{moment.step:>5}  {what_led_to(moment):<12}  {_news(before, fields)}".rstrip(),
        )
        before = fields
    if outcome.skipped:
        skipped = [live.inputs.actions[place] for place in outcome.skipped]
        say(console, f"Skipped as not legal: {words.actions(skipped)}.")
    say(console, f"{words.count(outcome.steps, 'step')}. {ENDINGS[outcome.ending]}", "bold")
    if outcome.metric is not None:
        say(console, f"The metric was {words.value(outcome.metric)}.")
    if outcome.fault:
        say(console, "\n| ".join([outcome.fault.message, *outcome.fault.log]), indent=3)
    say(console, _comparison(replay))


def what_led_to(moment: Moment) -> str:
    return words.move(moment.move) if moment.move else "reset"


def _news(before: Values, fields: Values) -> str:
    """The fields that changed. A list in which much changed is only named."""
    changed = [name for name in fields if name not in before or fields[name] != before[name]]
    parts = []
    for owner, group in groupby(changed, key=lambda name: name.partition("[")[0]):
        names = list(group)
        if len(names) > MOST_ITEMS_OF_A_LIST:
            parts.append(f"{owner} ({len(names)} items)")
        else:
            parts += [f"{name}={words.value(fields[name]):.{LONGEST_VALUE}}" for name in names]
    more = f" and {len(parts) - MOST_PARTS} more" if len(parts) > MOST_PARTS else ""
    return ", ".join(parts[:MOST_PARTS]).replace("\n", " ") + more


def _comparison(replay: Replay) -> str:
    subject, departure = replay.subject, replay.departure
    if replay.recorded is None:
        if isinstance(subject, Finding) and subject.seed == replay.live.seed:
            then = "met the goal" if subject.fault is None else f"ended in a {subject.kind}"
            return f"When it was found, this seed {then}. No recording is at hand to compare with."
        return "There is no recording of this seed to compare with."
    if departure is None:
        return "It played the same as the recorded run."
    is_exact = departure.agreed_at in (None, departure.step - 1, departure.step)
    when = "at" if is_exact else f"after step {departure.agreed_at}, and by"
    opening = f"It departed from the recorded run {when} step {departure.step}"
    if departure.field is None:
        return f"{opening}, by ending differently. Then: {ENDINGS[departure.recorded]}"
    then, now = words.value(departure.recorded), words.value(departure.now)
    return f"{opening}: {departure.field} was {then}, and is now {now}."
