#include "capture/os/live_memory.h"

#include "base/file.h"
#include "capture/os/system.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { GROUP = 32, PRESENT_BIT = 63 };
enum { DESCRIPTOR_WORDS = 256, ALIGNMENT_IN_WORDS = 2, LARGEST_FIRST_BLOCK = 1 << 16 };

/*
 * To read a page that is not in memory would take the program's page fault for it, or wait for a disk, or call on a
 * handler of the program's own. Where the kernel does not tell, as under an emulator, every page counts as present.
 */
static bool is_resident(struct live_memory *memory, uint64_t address)
{
    uint64_t page = address / (uint64_t)getpagesize(), entries[GROUP], bits = 0;
    if (map_get(&memory->resident, page / GROUP, 0) >> page % GROUP & 1)
        return true;
    if (!memory->page_table) {
        AUTO_FREE char *path = string_format("/proc/%u/pagemap", memory->pid);
        int fd = open(path, O_RDONLY | O_CLOEXEC);
        memory->page_table = fd < 0 ? -1 : fd + 1;
    }
    if (memory->page_table < 0)
        return true;
    if (!file_read_at(memory->page_table - 1, entries, sizeof entries, page / GROUP * sizeof entries))
        return false;
    for (size_t i = 0; i < GROUP; i++)
        bits |= entries[i] >> PRESENT_BIT << i;

    map_set(&memory->resident, page / GROUP, 0, bits);
    return bits >> page % GROUP & 1;
}

bool live_memory_read(struct live_memory *memory, uint64_t address, void *bytes, size_t size)
{
    return is_resident(memory, address) && system_read_memory(memory->pid, address, bytes, size);
}

#ifdef __aarch64__
enum { WORDS_BEFORE = 0 };

/* It follows the descriptor, and leads to a table whose entry for the first module leads back to just past it. */
static bool is_thread_pointer(struct live_memory *memory, uint64_t address, const uint64_t *words)
{
    uint64_t first_block;
    return words[0] > LARGEST_FIRST_BLOCK && !words[1] && words[0] % sizeof *words == 0 &&
           live_memory_read(memory, words[0] + 2 * sizeof *words, &first_block, sizeof first_block) &&
           first_block - address - 2 * sizeof *words < LARGEST_FIRST_BLOCK;
}
#else
enum { WORDS_BEFORE = 128 };

/* It is the start of the descriptor, which points to itself. */
static bool is_thread_pointer(struct live_memory *memory, uint64_t address, const uint64_t *words)
{
    return words[0] == address && words[2] == address;
}
#endif

/* glibc tells the kernel of a list of locks in each thread's descriptor, and the thread pointer is close to that. */
uint64_t live_memory_thread_pointer(struct live_memory *memory, uint32_t tid, uint64_t earlier)
{
    uint64_t list = 0, words[DESCRIPTOR_WORDS] = {0};
    size_t list_size;
    if (syscall(SYS_get_robust_list, (pid_t)tid, &list, &list_size) || !list)
        return 0;
    uint64_t start = list / (ALIGNMENT_IN_WORDS * sizeof *words) * (ALIGNMENT_IN_WORDS * sizeof *words) -
                     WORDS_BEFORE * sizeof *words;
    /* The list moves if the thread calls exec, or if another has its id by now. */
    if (earlier - start < sizeof words)
        return earlier;
    /* The mapping may end within these words, and the read then gives those before. */
    system_read_memory(memory->pid, start, words, sizeof words);
    for (size_t i = 0; i + 2 < DESCRIPTOR_WORDS; i += ALIGNMENT_IN_WORDS)
        if (is_thread_pointer(memory, start + i * sizeof *words, words + i))
            return start + i * sizeof *words;
    return 0;
}

void live_memory_rest(struct live_memory *memory)
{
    if (memory->page_table > 0)
        close(memory->page_table - 1);
    memory->page_table = 0;
    map_free(&memory->resident);
}
