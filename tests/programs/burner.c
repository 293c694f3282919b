/* Usage: burner MILLISECONDS. It burns that much CPU time. */
#include "spin.h"

#include <stdlib.h>

SPINNER(burn)

int main(int argc, char **argv)
{
    SPIN(burn, atoi(argv[1]));
    return 0;
}
