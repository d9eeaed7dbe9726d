/* A vault that opens on C, A, D, B, on the wire protocol.
 *
 * Usage: vault SEGFAULT_SHARE HANG_SHARE SLEEP_MS
 * The seed dooms those shares of runs, and picks which of the first four steps is fatal.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char CODE[] = "CADB";

static double chance(unsigned long long *state) {
    unsigned long long bits = *state += 0x9E3779B97F4A7C15ULL;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9ULL;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBULL;
    return (double)((bits ^ bits >> 31) >> 11) / (double)(1ULL << 53);
}

int main(int count, char **arguments) {
    if (count != 4) return 2;
    double segfaults = atof(arguments[1]), hangs = atof(arguments[2]), fate = 1;
    int sleep_ms = atoi(arguments[3]), turned = 0, steps = 0, fatal_step = 0;
    char line[4096], *value;

    while (fgets(line, sizeof line, stdin)) {
        if ((value = strstr(line, "\"seed\":"))) {
            unsigned long long state = strtoull(value + strlen("\"seed\":"), NULL, 10);
            fate = chance(&state);
            fatal_step = 1 + (int)(4 * chance(&state));
            turned = steps = 0;
        } else if ((value = strstr(line, "\"action\":"))) {
            char action = strchr(value + strlen("\"action\":"), '"')[1];
            turned = action == CODE[turned] ? turned + 1 : action == CODE[0];
            if (++steps == fatal_step && fate < segfaults + hangs) {
                fputs("vault: a tumbler slipped\n", stderr);
                if (fate < segfaults) *(volatile int *)NULL = 1;
                for (;;) pause();
            }
            if (sleep_ms) usleep(1000 * sleep_ms);
        } else {
            puts("{\"protocol\": 1, \"actions\": [\"A\", \"B\", \"C\", \"D\"]}");
            fflush(stdout);
            continue;
        }
        printf("{\"state\": {\"turned\": %d}, \"done\": %s}\n", turned, CODE[turned] ? "false" : "true");
        fflush(stdout);
    }
    return 0;
}
