/* A market stall. The merchant buys for less than he sells, so trading should never pay. */

enum { BUY, SELL, HAGGLE, WEAR_RING, WEAR_CHARM, TAKE_OFF, ACTION_COUNT };
static const char *const ACTIONS[] = {
    "BUY", "SELL", "HAGGLE", "WEAR_RING", "WEAR_CHARM", "TAKE_OFF", NULL,
};

enum { GEM_VALUE = 100, BAG_SIZE = 3, MAX_GOODWILL = 2, MAX_CHARISMA = 10 };
enum { NOTHING = 0, RING = 2, CHARM = 3 }; /* each trinket's charisma */

typedef struct {
    int gold, gems, charisma, goodwill, trinket;
    unsigned dice;
} Market;

static void market_open(Market *market, unsigned seed) {
    Market fresh = {200, 0, 0, 0, NOTHING, seed};
    *market = fresh;
}

/* The merchant's cut of each trade. The best trinket and all his goodwill leave him 5 gold. */
static int margin(const Market *market) {
    int charisma = market->charisma < MAX_CHARISMA ? market->charisma : MAX_CHARISMA;
    return 30 - 5 * (charisma + market->goodwill);
}

static int market_allows(const Market *market, int action) {
    switch (action) {
    case BUY: return market->gems < BAG_SIZE && market->gold >= GEM_VALUE + margin(market);
    case SELL: return market->gems > 0;
    case HAGGLE: return market->goodwill < MAX_GOODWILL;
    case WEAR_RING: return market->trinket != RING;
    case WEAR_CHARM: return market->trinket != CHARM;
    default: return market->trinket != NOTHING;
    }
}

static void market_play(Market *market, int action) {
    switch (action) {
    case BUY:
        market->gold -= GEM_VALUE + margin(market);
        market->gems++;
        break;
    case SELL:
        market->gold += GEM_VALUE - margin(market);
        market->gems--;
        break;
    case HAGGLE:
        market->dice = market->dice * 1664525u + 1013904223u;
        market->goodwill += market->dice >> 31 ? 1 : -1;
        break;
    case TAKE_OFF:
        market->charisma -= market->trinket;
        market->trinket = NOTHING;
        break;
    default:
        market->trinket = action == WEAR_RING ? RING : CHARM;
        market->charisma += market->trinket;
    }
}
