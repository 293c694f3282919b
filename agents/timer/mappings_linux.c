#include "timer/mappings.h"

#include <fcntl.h>
#include <stdbool.h>
#include <unistd.h>

/* These buffers are on a signal's stack, which may be small. */
enum { CHUNK_SIZE = 1024, LINE_LIMIT = 600 };

static uint64_t take_hex(const char **at)
{
    uint64_t value = 0;
    for (; (**at >= '0' && **at <= '9') || (**at >= 'a' && **at <= 'f'); ++*at)
        value = value * 16 + (uint64_t)(**at <= '9' ? **at - '0' : **at - 'a' + 10);
    ++*at;
    return value;
}

static bool send_if_covering(const char *line, size_t size, uint64_t address, uint64_t now)
{
    const char *at = line;
    uint64_t start = take_hex(&at), end = take_hex(&at);
    if (address < start || address >= end)
        return false;
    mappings_send(line, size, start, end, now);
    return true;
}

void mappings_look_up(uint64_t address, uint64_t now)
{
    int fd = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    char chunk[CHUNK_SIZE], line[LINE_LIMIT] = {0};
    size_t length = 0;
    bool found = false;
    for (ssize_t size; !found && (size = read(fd, chunk, sizeof chunk)) > 0;) {
        for (ssize_t i = 0; i < size && !found; i++) {
            length -= length == sizeof line; /* A longer line is cut, and keeps its newline. */
            line[length++] = chunk[i];
            if (chunk[i] == '\n') {
                found = send_if_covering(line, length, address, now);
                length = 0;
            }
        }
    }
    close(fd);
}
