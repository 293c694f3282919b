#include "collect/jit/spools.h"

#include "base/clock.h"
#include "base/file.h"
#include "collect/os/host.h"
#include "collect/program/inbox.h"
#include "collect/program/notices.h"
#include "formats/spool.h"

#include <sys/stat.h>

enum {
    READ_SIZE = 256 << 10,
    READ_AHEAD_LIMIT = 1 << 20,
    DISCARD_STEP = 4 << 20,
    SPOOL_LIMIT = 4096,
    DIAGNOSTIC_LIMIT = 8,
    READS_PER_DRAIN = 1024
};

struct spool {
    int fd;
    struct agent_identity identity;
    uint32_t sequence, diagnostics;
    uint64_t consumed, discarded;
    uint64_t next_time; /* The first entry that has not been delivered is no older than this. */
    bool is_useless;
    struct buffer unparsed;
    size_t delivered; /* So many of those bytes are done with. They are dropped only when more are read. */
};

static void adopt(void *context, int fd)
{
    vector_push(&((struct spools *)context)->open, memory_copy(&(struct spool){.fd = fd}, sizeof(struct spool)));
}

static bool identify_agent(struct spool *spool, const struct spool_hello *hello)
{
    spool->identity = inbox_identify(spool->fd, hello->pid, hello->pid_namespace);
    return spool->identity.pid;
}

static bool deliver(struct spools *spools, struct spool *spool, struct spool_entry *entry)
{
    if (entry->type == SPOOL_HELLO && !identify_agent(spool, &entry->hello.fields))
        return false;
    followed_jvms_add(spools->jvms, spool->identity.pid, entry);
    switch (entry->type) {
    case SPOOL_HELLO:
    case SPOOL_DISCARD:
    case SPOOL_JIT_LOG:
        break;
    case SPOOL_LOAD:
        capture_load(spools->capture, spool->identity.pid, &entry->load, true);
        break;
    case SPOOL_UNLOAD:
        capture_unload(spools->capture, spool->identity.pid, entry->unload.address, entry->time);
        break;
    case SPOOL_METHOD_LAYOUT:
        capture_method_layout(spools->capture, spool->identity.pid, &entry->method_layout);
        break;
    case SPOOL_EXAMPLE_METHOD:
        interpreted_methods_try_example(&capture_process_code(spools->capture, spool->identity.pid)->java,
                                        &entry->example_method);
        break;
    case SPOOL_MONITOR:
        entry->monitor.pid = spool->identity.pid;
        if (spool->identity.shares_our_pids)
            writer_add(spools->writer, &(struct record){.type = RECORD_MONITOR, .monitor = entry->monitor});
        break;
    case SPOOL_ACTIVITY:
        entry->activity.pid = spool->identity.pid;
        writer_add(spools->writer, &(struct record){.type = RECORD_ACTIVITY, .activity = entry->activity});
        break;
    case SPOOL_THREAD_NAME:
        entry->thread_name.pid = spool->identity.pid;
        if (spool->identity.shares_our_pids)
            writer_add(spools->writer, &(struct record){.type = RECORD_THREAD_NAME, .thread_name = entry->thread_name});
        break;
    case SPOOL_FACT:
        entry->fact.pid = spool->identity.pid;
        writer_add(spools->writer, &(struct record){.type = RECORD_RUNTIME_FACT, .runtime_fact = entry->fact});
        break;
    case SPOOL_CLASS_LAYOUT:
        entry->layout.pid = spool->identity.pid;
        writer_add(spools->writer, &(struct record){.type = RECORD_CLASS_LAYOUT, .class_layout = entry->layout});
        break;
    case SPOOL_DIAGNOSTIC:
        if (spool->diagnostics++ < DIAGNOSTIC_LIMIT)
            writer_add_diagnostic(spools->writer, entry->diagnostic.kind, "%s", entry->diagnostic.message);
        break;
    }
    return true;
}

enum progress { NEEDS_MORE, IS_AHEAD, IS_USELESS };

static enum progress deliver_parsed(struct spools *spools, struct spool *spool, uint64_t horizon)
{
    enum progress progress = spool->is_useless ? IS_USELESS : NEEDS_MORE;
    size_t used = spool->delivered;
    spool->next_time = TIME_NEVER;
    uint64_t now = clock_now();
    while (progress == NEEDS_MORE && used < spool->unparsed.size) {
        struct spool_entry entry;
        enum spool_status status =
            spool_parse((struct bytes){.data = spool->unparsed.data + used, .size = spool->unparsed.size - used},
                        spool->sequence, (uint64_t)spool->identity.clock_shift, &entry);
        if (status == SPOOL_INCOMPLETE)
            break;
        if (status == SPOOL_CORRUPT) {
            writer_add_diagnostic(
                spools->writer, DIAGNOSTIC_UNKNOWN_CODE,
                "What the agent in process %u wrote was damaged, so code that was generated after that "
                "has no name or a stale one. Check whether the program writes to descriptors that it did not open.",
                spool->identity.pid);
            progress = IS_USELESS;
        } else if (spool->sequence && entry.time > now) {
            writer_add_diagnostic(
                spools->writer, DIAGNOSTIC_CLOCK_MISMATCH,
                "A profiled process has a clock that is ahead of hotasm's, so its generated code has no "
                "names. Run hotasm in the same time namespace as the program.");
            progress = IS_USELESS;
        } else if (spool->sequence && entry.time > horizon) {
            spool->next_time = entry.time;
            progress = IS_AHEAD;
        } else {
            progress = deliver(spools, spool, &entry) ? NEEDS_MORE : IS_USELESS;
            used += entry.size;
            spool->sequence++;
        }
    }
    spool->consumed += used - spool->delivered;
    spool->delivered = used;
    spool->is_useless = progress == IS_USELESS;
    return progress;
}

/* Returns true if there was more. */
static bool read_more(struct spool *spool, size_t limit)
{
    buffer_drop_front(&spool->unparsed, spool->delivered);
    spool->delivered = 0;
    size_t before = spool->unparsed.size;
    return !file_read_some(spool->fd, limit, &spool->unparsed) && spool->unparsed.size > before;
}

static void explain_giving_up(struct spools *spools, const struct spool *spool, const struct stat *status)
{
    if ((status->st_mode & 0777) == SPOOL_MODE_FELL_BEHIND)
        writer_add_diagnostic(
            spools->writer, DIAGNOSTIC_UNKNOWN_CODE,
            "The agent in process %u stopped, because its file took up 512 MiB. Code that was "
            "generated after that has no name or a stale one. Do not suspend hotasm, and set TMPDIR to "
            "a file system that can punch holes in files, such as ext4 or tmpfs.",
            spool->identity.pid);
    else
        notices_leave(spools->inbox_fd, NOTICE_INBOX_UNWRITABLE);
}

/* Returns false once there is no more to come. */
static bool follow(struct spools *spools, struct spool *spool, uint64_t horizon)
{
    bool has_writer = inbox_lock_holder(spool->fd);
    enum progress progress;
    /* The reads are bounded, or a program that writes without end would keep us here. */
    for (int reads = 0; (progress = deliver_parsed(spools, spool, horizon)) == NEEDS_MORE;) {
        if (reads++ == READS_PER_DRAIN)
            return true;
        if (!read_more(spool, READ_SIZE))
            break;
    }
    if (spool->consumed - spool->discarded >= DISCARD_STEP)
        host_discard_front(spool->fd, spool->discarded = spool->consumed);
    struct stat status;
    if (progress == NEEDS_MORE && !has_writer && fstat(spool->fd, &status) == 0 &&
        ((status.st_mode & 0777) == SPOOL_MODE_GAVE_UP || (status.st_mode & 0777) == SPOOL_MODE_FELL_BEHIND)) {
        explain_giving_up(spools, spool, &status);
        return false;
    }
    /* An agent creates its spool a moment before it locks it. */
    return progress == IS_AHEAD || (progress == NEEDS_MORE && (has_writer || !spool->sequence));
}

static void spool_free(struct spool *spool)
{
    file_close(&spool->fd);
    buffer_free(&spool->unparsed);
    free(spool);
}

void spools_read(struct spools *spools)
{
    if (spools->open.count == SPOOL_LIMIT)
        spools->watch = (struct inbox_watch){0};
    else if (inbox_may_have_changed(spools->inbox_fd, &spools->watch))
        inbox_adopt(spools->inbox_fd, SPOOL_SUFFIX, SPOOL_LIMIT - spools->open.count, adopt, spools);
    vector_each (spool, &spools->open) {
        if ((*spool)->unparsed.size - (*spool)->delivered < READ_AHEAD_LIMIT)
            read_more(*spool, READ_AHEAD_LIMIT);
        deliver_parsed(spools, *spool, 0);
    }
}

bool spools_deliver(struct spools *spools, uint32_t pid, uint64_t until)
{
    bool has_delivered = false;
    vector_each (each, &spools->open) {
        struct spool *spool = *each;
        uint32_t sequence = spool->sequence;
        if (spool->identity.pid == pid && spool->next_time <= until && spool->unparsed.size > spool->delivered)
            deliver_parsed(spools, spool, until);
        has_delivered |= spool->sequence != sequence;
    }
    return has_delivered;
}

void spools_drain(struct spools *spools, uint64_t horizon)
{
    size_t kept = 0;
    for (size_t i = 0; i < spools->open.count; i++) {
        struct spool *spool = spools->open.items[i];
        if (follow(spools, spool, horizon)) {
            spools->open.items[kept++] = spool;
        } else {
            followed_jvms_end(spools->jvms, spool->identity.pid);
            spool_free(spool);
        }
    }
    spools->open.count = kept;
}

void spools_close(struct spools *spools)
{
    vector_each (spool, &spools->open)
        spool_free(*spool);
    vector_free(&spools->open);
}
