/* Works under a function with the name -DNAME, which hides its own caller and so ends each stack. */
#include "spin.h"

SPINNER(work)

__attribute__((noinline)) void NAME(void)
{
    void **frame = __builtin_frame_address(0), *caller_frame = frame[0], *caller = frame[1];
    /* The compiler would drop stores that nothing in the program reads. */
    ((void *volatile *)frame)[0] = ((void *volatile *)frame)[1] = (void *)1;
    work(300);
    ((void *volatile *)frame)[0] = caller_frame;
    ((void *volatile *)frame)[1] = caller;
}

int main(void)
{
    NAME();
    return 0;
}
