/* Replace `x` with your game. uncheese.h lists all that you can call. */
#define UNCHEESE_IMPLEMENTATION
#include "uncheese.h"

int main(void) {
    const char *actions[] = {"LEFT", "RIGHT", NULL};
    double x = 0;
    uncheese *u = uncheese_connect(actions, 0.1);
    while (uncheese_next(u)) {
        if (uncheese_is_reset(u)) {
            srand(uncheese_seed(u)); /* seed every generator, and forget the last run */
            x = uncheese_number(u, "start_x", 0);
        } else {
            x += uncheese_action_index(u) == 0 ? -1 : 1;
        }
        uncheese_put_number(u, "x", x);
    }
    uncheese_close(u);
    return 0;
}
