// Takes MEGABYTES of memory in each of PROCESSES processes, holds it for SECONDS, and exits.
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int count, char **words) {
    if (count > 1) return 0;
    for (int made = 1; made < PROCESSES && fork() > 0; made++) {}
    char *volatile memory = malloc(MEGABYTES << 20);
    memset(memory, 1, MEGABYTES << 20);
    sleep(SECONDS);
    return 0;
}
