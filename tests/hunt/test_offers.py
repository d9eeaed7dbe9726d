"""Actions that a game offers anew at each step, beside those that it lists."""

import random
import sys
from contextlib import closing
from dataclasses import replace

import pytest

from uncheese import UsageError, load_scenario, run_hunt, run_scan
from uncheese.connect.doctor import examine
from uncheese.explore.offers import OfferCounts
from uncheese.games import open_game
from uncheese.offers import CLOSE, ODDS_IN_PLAY, RELAUNCH, Lore, Worth, blind_pick, lineage_of
from uncheese.players.outing import Brief, Timing
from uncheese.players.picker import Picker
from uncheese.players.wanderer import Wanderer
from uncheese.players.worths import Worths
from uncheese.runner.episode import Host
from uncheese.runs import Ending, Inputs, Move, Outcome, Run
from uncheese.study.replay import replay

# A foe turns up behind a title, and only the card that its seed has dealt can hurt it.
DUEL = """
import json, random, sys
for line in sys.stdin:
    request = json.loads(line)
    if request["op"] == "hello":
        print(json.dumps({"protocol": 1, "actions": ["wait"], "more_actions": True}), flush=True)
        continue
    if request["op"] == "reset":
        dice, screen, hp = random.Random(request["seed"]), "Title", 4
    action = request.get("action", "")
    screen = "Duel" if action == 'click "Play"' else screen
    hp -= action == "drag Strike to Bat"
    if hp == 1 and action == "click Bat":
        print("ERROR: the bat is too weak to be poked", file=sys.stderr, flush=True)
    state, legal = {"screen": screen}, ['click "Play"', 'click "Credits"']
    if screen == "Duel":
        state["level"] = {"hp": hp}
        legal = ["click Bat", *(f"hover over Card {n}" for n in range(9))]
        legal += [f"drag {dice.choice(['Strike', 'Block'])} to {to}" for to in ("Bat", "Bin")]
    print(json.dumps({"state": state, "legal": ["wait", *legal], "done": hp == 0}), flush=True)
"""


@pytest.fixture
def duel(tmp_path):
    (tmp_path / "duel.py").write_text(DUEL)
    file = tmp_path / "duel.toml"
    file.write_text(
        f"[game]\ncommand = [{sys.executable!r}, 'duel.py']\n[goal]\nwhen = 'level.hp == 0'\n"
    )
    return file


def test_a_hunt_takes_offers_whatever_the_luck_deals(duel, tmp_path):
    study = run_hunt(duel, out=tmp_path / "study", steps=30_000, max_findings=1, workers=1)
    (finding,) = (each for each in study.findings if each.kind == "exploit")
    assert {'click "Play"', "drag Strike to Bat"} <= set(finding.inputs.action_names)


def test_an_error_replays_alike_though_its_run_went_on(duel, tmp_path):
    study = run_scan(duel, out=tmp_path / "study", steps=3000, workers=1)
    (file,) = (study.folder / "findings").iterdir()
    played = replay(file)
    moments = played.live.moments
    longer = replace(played.live, moments=(*moments, replace(moments[-1], step=1000)))
    assert replace(played, recorded=longer).departure is None


def test_a_study_that_ends_while_it_shrinks_says_that_its_budget_ended(duel, tmp_path):
    options = {"max_findings": 1, "workers": 1}
    whole, cut = (run_scan(duel, out=tmp_path / str(n), runs=n, **options) for n in (500, 20))
    assert (whole.status.stop_reason, cut.status.stop_reason) == ("max_findings", "runs")
    assert len(whole.findings[0].actions) < 10 < len(cut.findings[0].actions)


def test_the_doctor_lets_a_field_go_with_its_screen(duel):
    duel.with_suffix(".py").write_text(DUEL.replace('"Duel":\n', '"Duel" and action != "wait":\n'))
    (state,) = (each for each in examine(load_scenario(duel)) if each.topic == "state")
    assert state.status == "ok"


def test_a_scan_takes_offers_and_only_a_name_like_one_may_be_unlisted(duel, tmp_path):
    study = run_scan(load_scenario(duel), out=tmp_path / "study", steps=3000, workers=1)
    (finding,) = study.findings
    assert finding.actions[-1].action == "click Bat"
    with pytest.raises(UsageError, match="no action 'wiat'"):
        run_scan(duel, out=tmp_path / "typo", steps=100, start_from=["wiat"], workers=1)


@pytest.mark.parametrize(
    ("offer", "family", "kind"),
    [
        ("drag Strike 2 to Bat 3", "drag Strike", "drag Strike to Bat"),
        ("drag Strike to (40, 200)", "drag Strike", "drag Strike to"),
        ("click at (40, 200)", "click at", "click at"),
        ('click "Back to the title"', 'click "Back to the title"', 'click "Back to the title"'),
    ],
)
def test_offers_that_differ_in_a_number_or_a_destination_are_one_family(offer, family, kind):
    assert lineage_of(offer)[1:] == (family, kind, offer)


def test_no_index_lands_on_what_closes_the_game():
    legal = ("wait", 'click "Play"', 'click "Quit"', 'click "Beenden"', CLOSE)
    closers = frozenset({'click "Beenden"'})
    picks = {blind_pick(i, legal, ("wait",), closers, is_in_menu=True) for i in range(200)}
    assert picks == {"wait", 'click "Play"'}
    assert blind_pick(0, (RELAUNCH,), ("wait",), closers, is_in_menu=True) is None


def test_a_closer_is_learned_at_once_and_one_that_was_only_blamed_is_cleared():
    def run(*names, has_quit):
        return Outcome(Ending.TERMINATED, played=tuple(map(Move, names)), has_quit=has_quit)

    counts = OfferCounts()
    counts.learn(run('click "Exit"', "wait", 'click "Play"', has_quit=True))  # after a fade
    counts.learn(run('click "Beenden"', RELAUNCH, 'click "Play"', has_quit=True))
    assert counts.closers == {CLOSE, 'click "Exit"', 'click "Beenden"'}
    chosen = {'click "Beenden"': Worth(1)}
    for _ in range(3):
        counts.learn(replace(run('click "Beenden"', has_quit=False), worths=chosen))
    assert counts.closers == {CLOSE, 'click "Exit"'}


def test_a_picker_comes_to_prefer_what_gets_further_to_many_that_do_nothing():
    legal = ("wait", "click Ore", *(f"click {name}" for name in "ABCDEFGHIJKLMNOPQRS"))

    def ore_mined(seed):
        picker = Picker(("wait",), Lore({}, frozenset()), random.Random(seed), {"ore": 0}, legal)
        ore = 0
        for moves in range(600):
            action = picker.pick(legal, moves, ODDS_IN_PLAY, None) or "wait"
            ore += action == "click Ore"
            picker.see(action, {"ore": ore}, legal)
        return ore

    assert sum(map(ore_mined, range(10))) / 10 > 3 * 600 / len(legal)


def test_a_picker_comes_to_prefer_the_quicker_of_two_offers_that_bring_as_much():
    costs = {"wait": 1, "click Dig": 1, "click Blast": 20}
    legal, picks = tuple(costs), []
    for seed in range(10):
        picker = Picker(("wait",), Lore({}, frozenset()), random.Random(seed), {"ore": 0}, legal)
        ore = 0
        for moves in range(200):
            picks.append(picker.pick(legal, moves, ODDS_IN_PLAY, None) or "wait")
            ore += picks[-1] != "wait"
            picker.see(picks[-1], {"ore": ore}, legal, costs[picks[-1]])
    assert picks.count("click Dig") > 3 * picks.count("click Blast")


def test_a_wanderer_stops_when_its_time_is_up(duel):
    scenario = load_scenario(duel)
    brief = Brief(0, most_moves=500, most_steps=500, patience=500, least_steps=20)
    timings = (None, Timing(seconds_a_step=1, most_seconds=0))
    players = [Wanderer(replace(brief, timing=each), 1, Move("wait")) for each in timings]
    with closing(open_game(scenario)) as game:
        play = Host(scenario, game).play
        steps = [play(Run(Inputs(), 0, observe=True, players=(each,))).steps for each in players]
    assert steps == [500, 20]


def test_some_runs_try_what_is_new_in_a_family_that_has_proved_dull():
    legal = ("wait", "click Ore", "drag Letter to Desk", "drag Letter to Outbox")
    worths = dict.fromkeys(lineage_of("drag Letter to Desk"), Worth(500, 0))
    lore = Lore(worths | dict.fromkeys(lineage_of("click Ore"), Worth(500, 400)), frozenset())
    pickers = [Picker(("wait",), lore, random.Random(seed), {}, legal) for seed in range(100)]
    firsts = [each.pick(legal, 0, ODDS_IN_PLAY, None) for each in pickers]
    assert firsts.count("drag Letter to Outbox") > 15


def test_news_counts_only_if_it_outlasts_its_screen():
    town, side = frozenset({"click Shop", "click Catalogue"}), frozenset({"click Next"})
    worths = Worths({"swords": 0, "page": 0}, town)
    for offer, swords, page, screen in [
        ("click Catalogue", 0, 1, side),
        ("click Next", 0, 2, side),
        ("click Back", 0, 0, town),
        ("click Shop", 0, 0, side),
        ("click Next", 1, 0, side),
        ("click Back", 1, 0, town),
    ]:
        worths.see(offer, {"swords": swords, "page": page}, screen)
    assert worths.learned["click Catalogue"] == Worth(3, 0)
    assert worths.learned["click Shop"].news > 0
