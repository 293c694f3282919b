#include "hook/node/dump.h"

#include "common/collector.h"
#include "formats/hook_layout.h"
#include "hook/sandbox.h"

#include <inttypes.h>
#include <string.h>

#define COLLECTOR_CHECK_INTERVAL 250000000U

enum { BUFFER_SIZE = 32 << 10, NAME_SIZE = 64, RECORD_DEBUG_INFO = 2, RECORD_UNWINDING_INFO = 4 };

static struct {
    int fd;
    const char *inbox;
    uint64_t checked_at;
    char name[NAME_SIZE];
    /* The file's header has its size in the third word. A record has its kind in the first, and its size next. */
    uint32_t start[3];
    bool is_past_header;
    size_t seen; /* This many bytes of the header, or of the current record, have come. */
    size_t buffered;
    char buffer[BUFFER_SIZE];
} dump = {.fd = -1};

static int stop(void *cookie)
{
    if (dump.fd >= 0 && !sandbox_forbids_hook())
        close(dump.fd);
    dump.fd = -1;
    return 0;
}

static void flush(void)
{
    uint64_t now = collector_clock();
    bool is_check_due = now > dump.checked_at + COLLECTOR_CHECK_INTERVAL;
    if (is_check_due)
        dump.checked_at = now;
    if (is_check_due && !collector_is_at(dump.inbox)) {
        stop(NULL);
    } else if (write(dump.fd, dump.buffer, dump.buffered) != (ssize_t)dump.buffered) {
        collector_leave_notice(dump.inbox, NOTICE_INBOX_UNWRITABLE);
        stop(NULL);
    }
    dump.buffered = 0;
}

/* Takes bytes up to the end of the buffer or of a record, and returns how many. */
static size_t take(const char *bytes, size_t size)
{
    bool knows_size = dump.seen >= sizeof dump.start;
    size_t end = knows_size ? dump.start[dump.is_past_header ? 1 : 2] : sizeof dump.start;
    if (size > end - dump.seen && end > dump.seen)
        size = end - dump.seen;
    if (size > BUFFER_SIZE - dump.buffered)
        size = BUFFER_SIZE - dump.buffered;
    if (!knows_size)
        memcpy((char *)dump.start + dump.seen, bytes, size);
    memcpy(dump.buffer + dump.buffered, bytes, size);
    dump.buffered += size;
    dump.seen += size;
    bool is_whole = knows_size && dump.seen >= end;
    /* These two kinds belong to the code that follows them. */
    bool is_prelude = dump.start[0] == RECORD_DEBUG_INFO || dump.start[0] == RECORD_UNWINDING_INFO;
    if (is_whole) {
        dump.is_past_header = true;
        dump.seen = 0;
    }
    if ((is_whole && !is_prelude) || dump.buffered == BUFFER_SIZE)
        flush();
    return size;
}

static ssize_t on_write(void *cookie, const char *bytes, size_t size)
{
    int program_errno = errno;
    for (size_t at = 0; at < size && dump.fd >= 0 && !sandbox_forbids_hook();)
        at += take(bytes + at, size - at);
    errno = program_errno;
    return (ssize_t)size;
}

const char *node_dump_create(const char *inbox)
{
    dump.inbox = inbox;
    dump.is_past_header = false;
    dump.seen = dump.buffered = 0;
    /* Processes in other pid namespaces may have the same pid. */
    snprintf(dump.name, sizeof dump.name, HOOK_DUMP_PREFIX "%d-%" PRIx64, getpid(), collector_clock());
    int folder_fd = openat(AT_FDCWD, inbox, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    dump.fd = openat(folder_fd, dump.name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (dump.fd < 0)
        collector_leave_notice(inbox, NOTICE_INBOX_UNWRITABLE);
    if (folder_fd >= 0)
        close(folder_fd);
    return dump.name;
}

FILE *node_dump_open_stream(void)
{
    return fopencookie(NULL, "w", (cookie_io_functions_t){.write = on_write, .close = stop});
}
