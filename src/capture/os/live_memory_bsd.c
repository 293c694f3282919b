#include "capture/os/live_memory.h"

#include "capture/os/system.h"

bool live_memory_read(struct live_memory *memory, uint64_t address, void *bytes, size_t size)
{
    return system_read_memory(memory->pid, address, bytes, size);
}

uint64_t live_memory_thread_pointer(struct live_memory *memory, uint32_t tid, uint64_t earlier)
{
    return 0;
}

void live_memory_rest(struct live_memory *memory)
{
}
