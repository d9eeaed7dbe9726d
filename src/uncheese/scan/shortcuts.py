"""Looks ahead with what no player has, such as a jump to a later scene or endless health.

A shortcut may leave the game in a state that no player can reach. So these runs stay out of the
archive and of triage, and an error that only they meet is a lead.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from uncheese.explore.context import HuntContext
from uncheese.explore.emitters.base import Emitter, Proposal
from uncheese.explore.emitters.tours import FIRST_MOVES
from uncheese.explore.explorer import Explorer
from uncheese.hunt.leads import MOST_LEADS
from uncheese.offers import GO_TO, is_a_shortcut
from uncheese.players.cheat import cheat
from uncheese.results import Finding
from uncheese.runs import ERROR, Hit, Move, Outcome, Purpose, merged
from uncheese.search.plans import Plan
from uncheese.search.task import Task
from uncheese.source import file_of

SHARE = 0.4  # of the steps, while it finds new code
SCENES_A_RUN, RUN_MOVES = 6, 4 * FIRST_MOVES


class Shortcuts:
    """Takes those shortcuts most that bring the most code which has never run."""

    name = "shortcuts"

    def __init__(self, context: HuntContext, explorer: Explorer) -> None:
        self._context, self._explorer = context, explorer
        self._account, self._emitter = context.ledger[self.name], Emitter(context)
        self._ran: set[str] = set()
        self._uses = Counter[str]()
        self._dry_runs = 0
        self._leads: dict[str, Finding] = {}
        self._is_on = context.ledger.has(self.name) and context.action_space.takes_offers

    @property
    def leads(self) -> list[Finding]:
        """The errors that no plain run has met, those that needed the fewest shortcuts first."""
        known = self._context.triage.logged
        leads = [lead for code, lead in self._leads.items() if code not in known]
        return sorted(leads, key=lambda lead: len(_shortcuts_in(lead.actions)))[:MOST_LEADS]

    def next_task(self) -> Task[None] | None:
        context, share = self._context, SHARE / (1 + self._dry_runs)
        if not self._is_on or not context.config.info.shortcuts:
            return None
        is_due = self._account.is_under(share * context.code.room, RUN_MOVES)
        return self._account.charged(self._look_ahead()) if is_due else None

    def _look_ahead(self) -> Task[None]:
        context, explorer, rng = self._context, self._explorer, self._context.rng
        aids = [name for name, scene in context.config.info.shortcuts.items() if not scene]
        # The first two undo each other.
        aids = [
            rng.choice([aids[0], *aids[:2]]),
            *(name for name in aids[2:] if rng.getrandbits(1)),
        ]
        scenes = self._choose_scenes()
        plan = Plan(context.action_space.random_values(rng), ())
        proposal = Proposal(plan, patience=RUN_MOVES)
        brief = explorer.returns.brief(proposal, explorer.archive, 0, 0, is_loaded=False)
        player = self._emitter.tourist()(brief, habits=(partial(cheat, aids, scenes),))
        run = context.evaluator.run(plan, context.evaluator.seeds.draw())
        run = replace(run, purpose=Purpose.LOOK_AHEAD, players=(player,), follows_up=False)
        (outcome,) = yield [run]
        self._uses.update(_shortcuts_in(outcome.played))
        has_news = bool(frozenset().union(*outcome.begun).difference(self._ran, context.code.runs))
        self._ran.update(*outcome.begun)
        self._dry_runs = 0 if has_news else self._dry_runs + 1
        for hit in outcome.hits:
            if hit.oracle == ERROR and hit.signature.code and _is_the_games_own(hit, outcome):
                self._note(hit, outcome, run.seed)

    def _choose_scenes(self) -> list[str]:
        """Draws some shortcuts to scenes, and puts last those that change the whole scene."""
        context, code = self._context, self._context.config.info.code
        assert code
        unrun = Counter[str]()
        for block in code.places:
            if block not in self._ran and block not in context.code.runs:
                unrun[file_of(block)] += round(context.code.weight_of(block))
        chosen, met = list[str](), set(map(file_of, context.code.runs))
        # A second player, or a second manager, would only log what no player can meet.
        scenes = {
            name: code.scenes[scene]
            for name, scene in context.config.info.shortcuts.items()
            if scene and (name.startswith(GO_TO) or not met.issuperset(code.own_scripts[scene]))
        }
        # A script that every scene has is no reason to take this one.
        holders = Counter(file for files in scenes.values() for file in files)
        for _ in range(context.rng.randint(0, SCENES_A_RUN)):
            weights = [
                (sum(unrun[file] / holders[file] for file in files) / (1 + self._uses[name]) ** 2)
                for name, files in scenes.items()
            ]
            if any(weights):
                chosen += context.rng.choices(list(scenes), weights)
                for file in scenes[chosen[-1]]:
                    unrun[file] = 0
        return sorted(chosen, key=lambda name: name.startswith(GO_TO))

    def _note(self, hit: Hit, outcome: Outcome, seed: int) -> None:
        moves = outcome.played[: hit.signature.length]
        taken, known = _shortcuts_in(moves), self._leads.get(hit.signature.code)
        if taken and (known is None or len(taken) < len(_shortcuts_in(known.actions))):
            self._leads[hit.signature.code] = Finding(
                kind=hit.oracle,
                oracle=hit.oracle,
                seed=seed,
                actions=list(merged(moves)),
                successes=0,
                trials=0,
                interval=(0, 1),
                recurs=None,
                fault=hit.fault,
                signature=hit.signature,
            )


def _shortcuts_in(moves: Iterable[Move]) -> list[str]:
    return [move.action for move in moves if move.action and is_a_shortcut(move.action)]


def _is_the_games_own(hit: Hit, outcome: Outcome) -> bool:
    """Whether no shortcut logged an error at once, as a scene does that is not set up.

    Only those since the last jump count, which replaced all that came before.
    """
    played = outcome.played[: hit.signature.length]
    jumps = (at for at, move in enumerate(played) if (move.action or "").startswith(GO_TO))
    since = max(jumps, default=0)
    lengths = [each.signature.length for each in outcome.hits if each.step <= hit.step]
    return not any(_shortcuts_in(played[max(at - 2, since) : at]) for at in lengths)
