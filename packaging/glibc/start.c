/*
 * From glibc 2.34, a program's start-up code leaves its constructors to a new version of __libc_start_main. The first
 * version expects a function that runs them.
 */
#include "old_version.h"

typedef void constructor(int count, char **words, char **environment);

extern constructor *__init_array_start[], *__init_array_end[];

DECLARE_FIRST_VERSION(int, __libc_start_main,
                      (void *main, int count, char **words, constructor *start, void *finish, void *finish_loader,
                       void *stack_end));

static void run_constructors(int count, char **words, char **environment)
{
    for (constructor **each = __init_array_start; each < __init_array_end; each++)
        (*each)(count, words, environment);
}

REPLACE(int, __libc_start_main,
        (void *main, int count, char **words, constructor *start, void *finish, void *finish_loader, void *stack_end))
{
    return first___libc_start_main(main, count, words, run_constructors, finish, finish_loader, stack_end);
}
