#include "collect/os/processor.h"

/* FreeBSD tells none of these facts. On x86-64, the processor itself does. */
struct processor_facts processor_ask_system(void)
{
    return (struct processor_facts){0};
}
