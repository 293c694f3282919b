/* Burns a little CPU time, and prints "ok". It is built in many ways: static, 32-bit, and for other C libraries. */
#include "spin.h"

SPINNER(work)

int main(void)
{
    work(60);
    return puts("ok") < 0;
}
