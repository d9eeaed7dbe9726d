/* Play the market in a terminal. */
#include <stdio.h>
#include <time.h>

#include "market.h"

int main(void) {
    Market market;
    int choice;
    market_open(&market, (unsigned)time(NULL));
    for (;;) {
        printf("%d gold, %d gems. He sells at %d and buys at %d.\n", market.gold, market.gems,
               GEM_VALUE + margin(&market), GEM_VALUE - margin(&market));
        for (int action = 0; action < ACTION_COUNT; action++) {
            if (market_allows(&market, action)) printf("  %d %s", action, ACTIONS[action]);
        }
        printf("\n> ");
        if (scanf("%d", &choice) != 1) return 0;
        if (choice >= 0 && choice < ACTION_COUNT && market_allows(&market, choice)) {
            market_play(&market, choice);
        }
    }
}
