#define UNCHEESE_IMPLEMENTATION
#include "uncheese.h"

#include "market.h"

int main(void) {
    Market market = {0, 0, 0, 0, NOTHING, 0};
    uncheese *u = uncheese_connect(ACTIONS, 0);
    uncheese_snapshot(u, &market, sizeof market);
    while (uncheese_next(u)) {
        if (uncheese_is_reset(u)) market_open(&market, uncheese_seed(u));
        else market_play(&market, uncheese_action_index(u));
        uncheese_put_number(u, "gold", market.gold);
        uncheese_put_number(u, "gems", market.gems);
        uncheese_put_number(u, "margin", margin(&market));
        for (int action = 0; action < ACTION_COUNT; action++) {
            if (market_allows(&market, action)) uncheese_legal(u, ACTIONS[action]);
        }
    }
    uncheese_close(u);
    return 0;
}
