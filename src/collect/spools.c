#include "collect/spools.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "collect/host.h"
#include "formats/spool.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_SIZE = 256 << 10, DISCARD_STEP = 4 << 20, SPOOL_LIMIT = 4096 };

struct spool {
    int fd;
    uint32_t pid, sequence;
    bool shares_our_pids;
    uint64_t consumed, discarded;
    struct buffer unparsed;
};

static void adopt(struct spools *spools, const char *name)
{
    AUTO_CLOSE int fd = openat(spools->inbox_fd, name, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    struct stat status;
    /* A second link could be to anybody's file, and we punch holes in spools. */
    if (fd < 0 || fstat(fd, &status) || !S_ISREG(status.st_mode) || status.st_nlink != 1 ||
        unlinkat(spools->inbox_fd, name, 0))
        return;
    struct spool *spool = memory_zeroed(1, sizeof *spool);
    spool->fd = file_take(&fd);
    vector_push(&spools->open, spool);
}

static void adopt_new(struct spools *spools)
{
    int fd = openat(spools->inbox_fd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *inbox = fd < 0 ? NULL : fdopendir(fd);
    if (!inbox)
        return;
    for (const struct dirent *entry; spools->open.count < SPOOL_LIMIT && (entry = readdir(inbox));)
        if (text_ends_with(entry->d_name, SPOOL_SUFFIX))
            adopt(spools, entry->d_name);
    closedir(inbox);
}

/* The process that writes the spool, by its pid in our namespace; 0 once it has ended. */
static uint32_t writer_of(const struct spool *spool)
{
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    return fcntl(spool->fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK && lock.l_pid > 0 ? (uint32_t)lock.l_pid : 0;
}

static bool greet(struct spool *spool, const struct spool_hello *hello)
{
    struct stat status;
    spool->pid = writer_of(spool);
    spool->shares_our_pids = hello->pid_namespace == host_pid_namespace();
    /* A process that has ended already is taken at its word only if it was our own user's. */
    if (!spool->pid && spool->shares_our_pids && fstat(spool->fd, &status) == 0 && status.st_uid == geteuid())
        spool->pid = (uint32_t)hello->pid;
    return spool->pid;
}

static bool deliver(struct spools *spools, struct spool *spool, struct spool_entry *entry)
{
    switch (entry->type) {
    case SPOOL_HELLO:
        return greet(spool, &entry->hello.fields);
    case SPOOL_LOAD:
        capture_load(spools->capture, spool->pid, &entry->load, true);
        break;
    case SPOOL_UNLOAD:
        capture_unload(spools->capture, spool->pid, entry->unload.address, entry->time);
        break;
    case SPOOL_ACTIVITY:
        entry->activity.pid = spool->pid;
        writer_add(spools->writer, &(struct record){RECORD_ACTIVITY, .activity = entry->activity});
        break;
    case SPOOL_THREAD_NAME:
        entry->thread_name.pid = spool->pid;
        if (spool->shares_our_pids)
            writer_add(spools->writer, &(struct record){RECORD_THREAD_NAME, .thread_name = entry->thread_name});
        break;
    case SPOOL_NOTICE:
        writer_add_diagnostic(spools->writer, entry->notice.code, "%s", entry->notice.message);
        break;
    }
    return true;
}

enum progress { NEEDS_MORE, IS_AHEAD, IS_USELESS };

static enum progress deliver_parsed(struct spools *spools, struct spool *spool, uint64_t horizon)
{
    enum progress progress = NEEDS_MORE;
    size_t used = 0;
    uint64_t now = clock_now();
    while (progress == NEEDS_MORE && used < spool->unparsed.size) {
        struct spool_entry entry;
        enum spool_status status = spool_parse((struct bytes){spool->unparsed.data + used, spool->unparsed.size - used},
                                               spool->sequence, &entry);
        if (status == SPOOL_INCOMPLETE)
            break;
        if (status == SPOOL_CORRUPT) {
            writer_add_diagnostic(
                spools->writer, "unknown-code",
                "What the agent in process %u wrote was damaged, so code that was generated after that "
                "has no name or a stale one. Check whether the program writes to descriptors that it did not open.",
                spool->pid);
            progress = IS_USELESS;
        } else if (entry.time > now) {
            writer_add_diagnostic(
                spools->writer, "clock-mismatch",
                "A profiled process has a clock that is ahead of hotasm's, so its generated code has no "
                "names. Run hotasm in the same time namespace as the program.");
            progress = IS_USELESS;
        } else if (entry.time > horizon) {
            progress = IS_AHEAD;
        } else {
            progress = deliver(spools, spool, &entry) ? NEEDS_MORE : IS_USELESS;
            used += entry.size;
            spool->sequence++;
        }
    }
    buffer_drop_front(&spool->unparsed, used);
    spool->consumed += used;
    return progress;
}

/* False once there is no more to come. */
static bool follow(struct spools *spools, struct spool *spool, uint64_t horizon)
{
    bool has_writer = writer_of(spool);
    enum progress progress;
    while ((progress = deliver_parsed(spools, spool, horizon)) == NEEDS_MORE) {
        size_t before = spool->unparsed.size;
        if (file_read_some(spool->fd, READ_SIZE, &spool->unparsed) || spool->unparsed.size == before)
            break;
    }
    if (spool->consumed - spool->discarded >= DISCARD_STEP)
        host_discard_front(spool->fd, spool->discarded = spool->consumed);
    struct stat status;
    if (progress == NEEDS_MORE && !has_writer && fstat(spool->fd, &status) == 0 &&
        (status.st_mode & 0777) == SPOOL_MODE_GAVE_UP) {
        writer_add_diagnostic(
            spools->writer, "unknown-code",
            "The agent in process %u could write no more, so code that was generated after that has no "
            "name or a stale one. Set TMPDIR to a disk with room, and check ulimit -f.",
            spool->pid);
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

void spools_drain(struct spools *spools, uint64_t horizon)
{
    adopt_new(spools);
    size_t kept = 0;
    for (size_t i = 0; i < spools->open.count; i++) {
        if (follow(spools, spools->open.items[i], horizon))
            spools->open.items[kept++] = spools->open.items[i];
        else
            spool_free(spools->open.items[i]);
    }
    spools->open.count = kept;
}

void spools_close(struct spools *spools)
{
    vector_each (spool, &spools->open)
        spool_free(*spool);
    vector_free(&spools->open);
}
