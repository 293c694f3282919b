/* Prints its last argument, and exits with 7. */
#include <stdio.h>

int main(int count, char **words)
{
    puts(count > 1 ? words[count - 1] : "nothing");
    return 7;
}
