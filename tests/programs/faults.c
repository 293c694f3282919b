/* Faults in one page an operation inside the window "touch", and many more outside it. */
#define _GNU_SOURCE
#include "hotasm.h"
#include "spin.h"

#include <sys/mman.h>

enum { PAGE = 4096, PAGES = 20000, WINDOWS = 2 };

SPINNER(outside)
SPINNER(inside)

__attribute__((noinline)) static void touch_pages(const char *window)
{
    char *memory = mmap(NULL, (size_t)PAGES * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, (size_t)PAGES * PAGE, MADV_NOHUGEPAGE);
    /* The pauses give a busy machine the time to read the counters. */
    hotasm_begin(window);
    usleep(100000);
    for (size_t i = 0; i < PAGES; i++)
        ((volatile char *)memory)[i * PAGE] = 1;
    hotasm_end_ops(window, PAGES);
    usleep(100000);
    munmap(memory, (size_t)PAGES * PAGE);
}

int main(void)
{
    for (int i = 0; i < WINDOWS; i++) {
        touch_pages("other pages");
        touch_pages("touch");
    }
    outside(100);
    hotasm_begin("spin");
    inside(200);
    hotasm_end_ops("spin", 200);
    outside(100);
    return 0;
}
