/* A test replaces each NAME_ word in the binary with a hostile one of the same length. */
#include "hotasm.h"

#include <sys/prctl.h>
#include <time.h>

static volatile unsigned long sink;

#line 1 "NAME_OF_FILE_______________________________________________.c"
__attribute__((noipa)) static void NAME_OF_METHOD_____________________________________________(void)
{
    for (int i = 0; i < 1000000; i++)
        sink++;
}

int main(int count, char **words)
{
    prctl(PR_SET_NAME, words[1]);
    hotasm_begin(words[2]);
    while (clock() < CLOCKS_PER_SEC / 5)
        NAME_OF_METHOD_____________________________________________();
    hotasm_end(words[2]);
}
