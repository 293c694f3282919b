#include "collect/os/thread_status.h"

bool thread_read_totals(uint32_t pid, uint32_t tid, struct scheduler_totals *totals)
{
    return false;
}

bool thread_read_blocked_position(uint32_t pid, uint32_t tid, uint64_t *stack_pointer, uint64_t *address)
{
    return false;
}

bool thread_waits_can_be_seen(void)
{
    return false;
}
