/* Spends START units of work before it reads anything, and SEARCH more on a bench of NODES. */
#include <stdio.h>

static void work(long units) {
    unsigned long state = 1;
    for (long step = 0; step < units * 200000; step++) {
        state = state * state + 1;
        __asm__ volatile("" : "+r"(state));
    }
}

int main(int argc, char **argv) {
    char line[4096];
    (void)argv;
    work(START);
    if (argc > 1) {
        work(SEARCH);
        printf("%d nodes 1000000 nps\n", NODES);
        return 0;
    }
    while (fgets(line, sizeof line, stdin) && line[0] != 'q') {
        if (line[0] == 'u' && line[3] == '\n') puts("uciok");
        if (line[0] == 'i') puts("readyok");
        /* Any opening's reply is illegal, which ends a game at once. */
        if (line[0] == 'g') puts("bestmove a1a1");
        fflush(stdout);
    }
    return 0;
}
