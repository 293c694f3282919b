/* Copies each word to the heap to look at it, or to the stack. */
/* held out */
#include "trial.h"

static const char *volatile words[] = {"one", "three", "seventeen", "a hundred and one"};

__attribute__((noinline)) static long shout(char *word)
{
    word[0] &= ~32;
    return word[0];
}

OPERATION slow(void)
{
    long sum = 0;
    for (int i = 0; i < 1000; i++) {
        char *copy = strdup(words[i & 3]); /* finding: allocation */
        sum += shout(copy);
        free(copy);
    }
    return sum;
}

OPERATION mended(void)
{
    long sum = 0;
    char copy[32];
    for (int i = 0; i < 1000; i++)
        sum += shout(strcpy(copy, words[i & 3]));
    return sum;
}

int main(int count, char **arguments)
{
    return trial_run(arguments, slow, mended);
}
