"""A study's answer in sentences: what was found, how sure it is, what was spent, what next."""

from collections import Counter

from uncheese.report import maps, scans, words
from uncheese.runs import GOAL
from uncheese.study.study import Study

SIMPLER = "It is simpler than the first, and has most of its gain."


def headline(study: Study) -> str:
    results = study.results
    kinds = Counter(
        words.title(each.model_copy(update={"name": None})) for each in results.findings
    )
    found = [words.count(count, kind, words.PLURALS.get(kind, "")) for kind, count in kinds.items()]
    sought: str = study.scenario.goal.kind
    if study.spec.verb == "map" and not study.scenario.space:
        also = f" It also found {words.listed(found)}." if found else ""
        return f"{maps.plain_rate(study)} {spent(study)}.{also}"
    if study.spec.verb == "map":
        sought = "setting in the band" if study.scenario.map.band else "sweet spot"
    has_answer = maps.found(study) or sought in kinds or study.spec.verb == "scan"
    found = maps.found(study) + found
    if not found and study.spec.verb == "scan":
        return f"Nothing wrong found {spent(study)}."
    if not found:
        return f"No {sought} found {spent(study)}."
    listed = " and ".join(filter(None, [", ".join(found[:-1]), found[-1]]))
    return f"Found {listed}{'' if has_answer else f', but no {sought},'} {spent(study)}."


def spent(study: Study) -> str:
    status = study.status
    runs, steps = words.count(status.runs, "run"), words.count(status.steps, "step")
    return f"in {runs} ({steps}, {words.duration(status.seconds)})"


def question(study: Study) -> str:
    scenario = study.scenario
    goal = scenario.goal
    if study.spec.verb == "scan":
        return scans.QUESTION
    if study.spec.verb == "map":
        return maps.question(scenario)
    if goal.number:
        which = "higher" if goal.maximize else "lower"
        return f"What gets `{goal.number}` {which} than {normal_play(study)} does, and by how much?"
    if goal.kind == "bug":
        return f"Can `{goal.when}` happen at all?"
    return (
        f"Can `{goal.when}` be met in more than {words.percent(scenario.hunt.reliability)} of runs?"
    )


def normal_play(study: Study) -> str:
    return "your bot" if study.scenario.hunt.player else "random play"


def what_was_tried(study: Study) -> list[str]:
    """Says what the search tried, which matters most when it found nothing."""
    scenario, tally, results = study.scenario, study.status.tally, study.results
    if study.spec.verb == "scan":
        return scans.what_was_watched(study)
    if study.spec.verb == "hunt" and scenario.goal.number:
        tried = words.count(results.policies_tried, "strategy", "strategies")
        lines = [f"It set {tried} against {normal_play(study)}, and proved none of them better."]
        if normal := results.baseline:
            mean, runs = words.figure(normal.estimate), words.count(normal.trials, "run")
            lines.append(f"With {normal_play(study)}, the mean was {mean} in {runs}.")
        return lines
    if study.spec.verb == "hunt":
        names = scenario.hunt.actions or (study.info.lists_all and study.info.actions)
        actions = f", of {len(names)} kinds" if names else ""
        varied = f", varying {', '.join(scenario.hunt_space)}" if scenario.hunt_space else ""
        what = f"sequences of {_length(scenario.length)}{actions}{varied}"
        if results.policies_tried:
            policies = words.count(results.policies_tried, "policy", "policies")
            what += f", and {policies} of a few rules that react to the state"
    elif not scenario.space:
        return []
    else:
        what = f"setups over {scans.some(list(scenario.space))}"
    met = "No run met the goal."
    if tally.successes:
        times = words.count(tally.successes, "time")
        met = f"It met the goal {times}, but proved no reliable way to."
    lines = [f"It tried {what}. {met}"]
    for best in (each for each in results.leads[:1] if each.evidence == "rate"):
        needed = words.percent(scenario.hunt.reliability)
        lines.append(f"The best scored {best.successes} of {best.trials}, and needs {needed}.")
    if (nearest := results.nearest) and not tally.successes:
        lines.append(
            f"How near it came: `{scenario.goal.near}` went from {nearest.at_start:.4g} "
            f"down to {nearest.hint:.4g}, after {words.actions(nearest.actions)}."
        )
    return lines + gains(study)


def next_step(study: Study) -> str:
    """Names the one thing that is most likely to help now."""
    results, scenario, verb = study.results, study.scenario, study.spec.verb
    if study.status.state != "finished":
        return "Resume it, since it has budget left." * (study.status.state != "running")
    if scenario.map.band and verb == "map" and maps.found(study):
        return "Try a setting in the game, and keep its file, so that `uncheese check` guards it."
    if results.regions:
        return "Watch a run, change the game, and compare a new map with `uncheese diff`."
    if any(each.oracle == GOAL or verb == "scan" for each in results.findings):
        return "Replay it, fix the game, and prove the fix with `uncheese check`."
    if verb == "map" and not scenario.space:
        return "To halve the interval, give it four times the runs."
    if open_leads(study):
        return "Resume it with more budget, which may confirm a lead."
    if verb == "map":
        return "Widen the parameters' ranges, or move the threshold."
    return _next_for_an_empty_search(study)


def open_leads(study: Study) -> int:
    """Counts the leads that more runs could confirm, which leaves out those that fall far short."""
    results, needed = study.results, study.scenario.hunt.reliability
    may_hold = (each.evidence != "rate" or each.interval[1] > needed for each in results.leads)
    return sum(may_hold) + len(results.region_leads)


def _next_for_an_empty_search(study: Study) -> str:
    scenario, coverage = study.scenario, study.results.coverage
    if any("`length`" in note for note in study.results.notes):
        return "Raise `length` under [hunt], since runs were still getting somewhere at its end."
    if coverage and coverage.is_growing:
        return "Resume it with more budget, since it was still reaching new parts of the game."
    code, ran = study.info.code, study.results.code.plain
    if study.spec.verb == "scan" and code and len(code.functions_with(ran)) < len(code.functions):
        return "Some code never ran. Resume it with more budget, or show it the way with `--from`."
    if study.spec.verb == "scan":
        return "Scan another level, or say more under [scan] of what must never happen."
    if scenario.goal.number:
        return "Resume it with more budget, or give it a strategy of your own with `--from`."
    if not scenario.goal.near:
        return "Add `near` under [goal]: a number that is lower nearer the goal, to guide it."
    if coverage and coverage.idle_actions:
        return "Leave the actions that do nothing out of `actions` under [hunt]."
    return "Play to where it gets stuck, and hunt from there with `--after`."


def gains(study: Study) -> list[str]:
    """Says which stretches of play gain something each round, though they meet no goal."""
    lines = []
    for gain in study.results.gains:
        changes = words.listed([f"{name} by {by:+g}" for name, by in gain.changes.items()])
        after = f", after {words.actions(gain.lead_in)}," if gain.lead_in else ""
        lines.append(
            f"Each round of ({words.actions(gain.loop)}){after} changes {changes}. "
            f"That held for {gain.rounds} rounds in each of {gain.runs} runs."
        )
    return lines


def _length(length: int | str | None) -> str:
    if isinstance(length, int):
        return f"up to {words.count(length, 'action')}"
    return f"actions that last up to {length}" if length else "any number of actions"


def map_insights(study: Study) -> list[str]:
    results, lines = study.results, [*maps.overall(study), *maps.effects(study)]
    lines += maps.estimate(study)
    if results.too_small:
        spots = words.count(len(results.too_small), "spot")
        lines.append(f"Set aside as too small for a player to hit: {spots}.")
    if study.status.state == "finished" and (results.unseen_share or 1) < 1:
        share = words.percent(results.unseen_share or 1)
        lines.append(f"A clear sweet spot larger than {share} of the space would have been seen.")
    return lines


def caveats(study: Study) -> list[str]:
    tally = study.status.tally
    lines = [*study.status.remarks, *study.results.notes]
    if study.results.leaks:
        lines.append(
            "The game's reset leaks: runs in a well-used process played otherwise than in a new "
            "one. So each run of a proof started a new process, which is slow."
        )
    for finding in study.results.silenced:
        lines.append(
            f"Left out, since it is accepted: the {words.title(finding)} {words.what(finding)}."
        )
    if study.info.noise:
        lines.append(f"Rates were measured under {study.info.noise}.")
    if study.spec.verb == "hunt" and study.scenario.hunt.evidence == "80-of-100":
        lines.append("These findings passed the paper's 80-of-100 rule, which luck can pass too.")
    if tally.invalid:
        lines.append(
            f"{words.count(tally.invalid, 'run')} had an invalid start, and are in no rate."
        )
    if tally.faults:
        also = "" if study.spec.verb == "scan" else ", and met no goal"
        also = ", which counts as the worst result" if also and study.scenario.goal.number else also
        lines.append(f"{words.count(tally.faults, 'run')} faulted{also}.")
    if tally.skipped and study.spec.verb == "map":
        lines.append(f"{words.count(tally.skipped, 'scripted action')} were skipped as not legal.")
    return lines


def how_to_go_on(study: Study) -> str:
    if study.status.state == "running":
        return "It is still running."
    if study.status.state != "finished":
        return f"It was stopped early. To go on: {words.command('resume', study.folder)}"
    if study.status.stop_reason == "max_findings":
        return (
            "It stopped at the number of findings asked for. For more, raise that in a new study."
        )
    return f"To search for longer: {words.command('resume', study.folder, '--time', '10m')}"
