"""Works out what each offer has brought a run."""

from collections import defaultdict
from dataclasses import dataclass, field

from uncheese.cells import TEXT
from uncheese.offers import Worth, lineage_of
from uncheese.runs import SCREEN, Row

LONGEST_OUTING = 60  # moves
LARGEST_COUNT = 10**6  # a larger number is likelier a seed or an id
OPENERS_SHARE = 0.25  # of the news on another screen, since that screen's offers did the work
WAY_BACK = Worth(1, 0.1)  # or it would be credited with all that follows on the main screen

Screen = frozenset[str]  # the families of its offers
News = dict[tuple[str, float], float]  # how new each value of a field is, from 0 to 1


@dataclass
class _Outing:
    """The moves from an offer until its screen is back, all of which that offer answers for."""

    offer: str
    screen: Screen
    news: list[News] = field(default_factory=list)  # of each move
    cost: float = 0  # in usual moves


class Worths:
    """Credits offers with the counts, flags and names that they bring to values new to the run.

    That is the novelty of Iterated Width (Lipovetzky and Geffner, 2012). A tooltip changes none,
    and a card that is played changes some again and again. News must last: a catalogue shows much,
    and none of that is left once it is shut.
    """

    def __init__(self, row: Row, screen: Screen) -> None:
        self.learned: dict[str, Worth] = {}  # by each name in an offer's lineage
        self._values = defaultdict(set, {name: {value} for name, value in row.items()})
        self._row, self._screen = row, screen
        self._everywhere = screen  # what all screens have offered, and so tells none apart
        self._outings: list[_Outing] = []

    def see(self, offer: str | None, row: Row, screen: Screen, cost: float = 1) -> bool:
        """Takes the state after an offer or another action. Returns whether that did anything."""
        news, left = self._news_in(row), self._screen
        self._row, self._screen = row, screen
        self._everywhere &= screen
        outings, self._outings = self._outings, []
        if offer and not self._shows(left) and any(self._shows(each.screen) for each in outings):
            self._credit(offer, WAY_BACK)
        elif offer:
            outings.append(_Outing(offer, left))
        for outing in outings:
            outing.news.append(news)
            outing.cost += cost
            if self._shows(outing.screen) or len(outing.news) >= LONGEST_OUTING:
                self._credit(outing.offer, self._worth_of(outing))
            else:
                self._outings.append(outing)
        return bool(news) or screen != left

    def _shows(self, screen: Screen) -> bool:
        """Whether half of a screen's own offers are there, since its cards or foes may change."""
        own = screen - self._everywhere
        return 2 * len(own & self._screen) >= len(own)

    def _worth_of(self, outing: _Outing) -> Worth:
        is_back, row, total = self._shows(outing.screen), self._row.items(), 0.0
        for news in outing.news:
            total += max((news[each] for each in news if not is_back or each in row), default=0)
        return Worth(outing.cost, total if len(outing.news) == 1 else OPENERS_SHARE * total)

    def _credit(self, offer: str, worth: Worth) -> None:
        for name in set(lineage_of(offer)):
            self.learned[name] = self.learned.get(name, Worth()).plus(worth)

    def _news_in(self, row: Row) -> News:
        """A field counts the less the more values it has had."""
        news = {}
        for name, value in row.items() - self._row.items():
            is_count = value % 1 == 0 and abs(value) < LARGEST_COUNT
            is_telling = name != SCREEN + TEXT if name.endswith(TEXT) else is_count
            if is_telling and value not in (values := self._values[name]):
                if values:
                    news[name, value] = len(values) ** -0.5
                values.add(value)
        return news
