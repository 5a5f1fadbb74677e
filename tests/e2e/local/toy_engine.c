/* A UCI engine that moves its knights out and back, and so draws from the start position. */
#include <stdio.h>
#include <string.h>

#include "nodes.h"

int main(int argc, char **argv) {
    const char *moves[] = {"g1f3", "g8f6", "f3g1", "f6g8"};
    char line[4096];
    int words = 0;
    if (argc > 1 && !strcmp(argv[1], "bench")) {
        printf("%d nodes 1000000 nps\n", NODES);
        return 0;
    }
    while (fgets(line, sizeof line, stdin) && strcmp(line, "quit\n")) {
        if (!strcmp(line, "uci\n")) {
            puts("id name Toy\nuciok");
        } else if (!strcmp(line, "isready\n")) {
            puts("readyok");
        } else if (!strncmp(line, "position", 8)) {
            words = 0;
            for (char *rest = strstr(line, "moves"); rest && *rest; rest++) words += *rest == ' ';
        } else if (!strncmp(line, "go", 2)) {
            printf("bestmove %s\n", moves[words % 4]);
        }
        fflush(stdout);
    }
    return 0;
}
