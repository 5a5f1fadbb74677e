/* An engine that needs its network to compile, and a linked file and a second program to run. */
#include <stdio.h>
#include <stdlib.h>

#ifdef _WIN32
#define ENGINE ".\\engine.exe"
#else
#define ENGINE "./engine"
#endif

static const int network =
#include EVALFILE
    ;

int main(int count, char **arguments) {
    FILE *weights = fopen("linked/weights.txt", "r");
    if (network != 42 || !weights || fgetc(weights) != 'w') {
        fprintf(stderr, "%s lacks its files\n", arguments[0]);
        return 1;
    }
    return system(count > 1 ? ENGINE " bench" : ENGINE) != 0;
}
