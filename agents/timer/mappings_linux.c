#include "timer/mappings.h"

#include "timer/kernel.h"
#include "timer/private_files.h"

#include <fcntl.h>

/* These buffers are on a signal's stack, which may be small. */
enum { CHUNK_SIZE = 512, LINE_LIMIT = 600 };

struct search {
    uint64_t address, now;
    bool wants_all;
};

static uint64_t take_hex(const char **at)
{
    uint64_t value = 0;
    for (; (**at >= '0' && **at <= '9') || (**at >= 'a' && **at <= 'f'); ++*at)
        value = value * 16 + (uint64_t)(**at <= '9' ? **at - '0' : **at - 'a' + 10);
    ++*at;
    return value;
}

/* Returns true if the search is over. */
static bool send_if_wanted(const struct search *search, const char *line, size_t size)
{
    const char *at = line;
    uint64_t start = take_hex(&at), end = take_hex(&at);
    bool is_wanted = search->wants_all ? at[2] == 'x' : search->address >= start && search->address < end;
    if (is_wanted)
        mappings_send(line, size, start, end, search->now);
    return is_wanted && !search->wants_all;
}

/* Returns false if the file shows nothing. */
static bool read_maps_file(const char *path, const struct search *search)
{
    long fd = KERNEL(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    char chunk[CHUNK_SIZE] = {0}, line[LINE_LIMIT] = {0};
    size_t length = 0;
    bool is_over = false, has_text = false;
    for (long size; !is_over && (size = KERNEL(read, fd, chunk, sizeof chunk)) > 0;) {
        has_text = true;
        for (long i = 0; i < size && !is_over; i++) {
            length -= length == sizeof line; /* A longer line is cut, and keeps its newline. */
            line[length++] = chunk[i];
            if (chunk[i] == '\n') {
                is_over = send_if_wanted(search, line, length);
                length = 0;
            }
        }
    }
    KERNEL(close, fd);
    return has_text;
}

/* The first shows nothing once the main thread has ended. The second is absent in some sandboxes, and wrong in qemu. */
static void read_maps(void *search)
{
    if (!read_maps_file("/proc/self/maps", search))
        read_maps_file("/proc/thread-self/maps", search);
}

void mappings_look_up(uint64_t address, uint64_t now)
{
    private_files_run(read_maps, &(struct search){.address = address, .now = now});
}

void mappings_describe_all(uint64_t now)
{
    private_files_run(read_maps, &(struct search){.now = now, .wants_all = true});
}
