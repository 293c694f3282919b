#include "collect/program/mark_file.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "collect/os/host.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILE_NAME "marks"

/* The file starts with this empty line, whose loss shows a truncation even if we never saw what went with it. */
#define FIRST_LINE "\n"

enum { READ_SIZE = 64 << 10, DRAIN_LIMIT = 64 << 20, DISCARD_STEP = 4 << 20, REMEMBERED_MARK_LIMIT = 1 << 16 };

static void skip_to_end(struct mark_file *file)
{
    uint64_t size = (uint64_t)MAX(lseek(file->fd, 0, SEEK_END), 0), tail_size = MIN(size, sizeof file->tail);
    file->consumed = size;
    file->tail_size = file_read_at(file->fd, file->tail, tail_size, size - tail_size) ? tail_size : 0;
}

struct error *mark_file_open(struct mark_file *file, const struct workspace *workspace)
{
    const char *outer = getenv(MARKS_VARIABLE);
    *file = (struct mark_file){.fd = outer && *outer == '/' ? file_open_regular(outer) : -1, .opened_at = clock_now()};
    if (outer && file->fd >= 0) {
        file->path = string_copy(outer);
        skip_to_end(file);
        return NULL;
    }
    file->path = string_format("%s/" FILE_NAME, workspace->inbox);
    file->is_ours = true;
    file->workspace = workspace;
    file->fd = openat(workspace->inbox_fd, FILE_NAME, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    /* Who may write is settled by who can reach the inbox. */
    if (file->fd < 0 || fchmod(file->fd, 0666))
        return error_system(errno, "cannot create %s", file->path);
    file->had_no_room = file_write_all(file->fd, FIRST_LINE, strlen(FIRST_LINE)) == ENOSPC;
    skip_to_end(file);
    return NULL;
}

void mark_file_announce(const struct mark_file *file, struct launch_plan *plan)
{
    launch_plan_set(plan, MARKS_VARIABLE, file->path);
}

struct delivery {
    struct mark_file *file;
    uint64_t now;
    mark_visitor *visit;
    void *context;
};

/* A program that rewrites the file may write its earlier marks again, and those must not count twice. */
static bool is_repeated(struct mark_file *file, const struct mark_record *mark)
{
    uint64_t key = hash_bytes(mark->name, strlen(mark->name)) + mark->is_end;
    uint64_t version = file->rewrites + 1, first_version = map_get(&file->versions_by_mark, mark->time, key);
    if (first_version)
        return first_version != version;
    if (mark->time <= file->forgotten_before_rewrite)
        return file->rewrites > 0;
    if (file->versions_by_mark.count < REMEMBERED_MARK_LIMIT)
        map_set(&file->versions_by_mark, mark->time, key, version);
    else
        file->latest_forgotten = MAX(file->latest_forgotten, mark->time);
    return false;
}

static void deliver(void *context, const struct mark_record *mark)
{
    struct delivery *delivery = context;
    /* A program may round its clock, or mark ahead by a little. */
    if (saturating_add(mark->time, SECOND) < delivery->file->opened_at || mark->time > delivery->now + SECOND)
        delivery->file->mistimed++;
    else if (!is_repeated(delivery->file, mark))
        delivery->visit(delivery->context, mark);
}

static void start_over(struct mark_file *file)
{
    file->rewrites++;
    file->forgotten_before_rewrite = file->latest_forgotten;
    file->consumed = file->discarded = file->tail_size = 0;
    file->parser.line.size = file->parser.line_number = 0;
    file->parser.is_overlong = false;
}

/* One read takes both what is new and the last bytes that we had, which must still be there. */
static bool read_more(struct mark_file *file, struct delivery *delivery)
{
    uint8_t bytes[READ_SIZE];
    ssize_t got = pread(file->fd, bytes, sizeof bytes, (off_t)(file->consumed - file->tail_size));
    if (got < 0)
        return false;
    size_t size = (size_t)got;
    if (size < file->tail_size || memcmp(bytes, file->tail, file->tail_size) != 0) {
        start_over(file);
        return true;
    }
    struct bytes added = {.data = bytes + file->tail_size, .size = size - file->tail_size};
    delivery->now = clock_now();
    mark_parser_feed(&file->parser, added, deliver, delivery);
    file->consumed += added.size;
    file->tail_size = MIN(size, sizeof file->tail);
    memcpy(file->tail, bytes + size - file->tail_size, file->tail_size);
    return size == sizeof bytes;
}

/* Returns true if another file has the name now, and is open in place of the last. */
static bool follow_replacement(struct mark_file *file)
{
    struct stat ours, named;
    bool has_name = lstat(file->path, &named) == 0;
    if (fstat(file->fd, &ours) || (has_name && named.st_dev == ours.st_dev && named.st_ino == ours.st_ino))
        return false;
    /* A user may have pointed the variable at a link. */
    if (!file->is_ours && stat(file->path, &named) == 0 && named.st_dev == ours.st_dev && named.st_ino == ours.st_ino)
        return false;
    file->was_replaced = true;
    /* The new file is the program's, so it is only read. */
    AUTO_CLOSE int fd = has_name && S_ISREG(named.st_mode)
                            ? open(file->path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)
                            : -1;
    if (fd < 0)
        return false;
    file_close(&file->fd);
    file->fd = file_take(&fd);
    start_over(file);
    return true;
}

void mark_file_drain(struct mark_file *file, bool is_last, mark_visitor *visit, void *context)
{
    if (!file->path)
        return;
    struct delivery delivery = {.file = file, .now = clock_now(), .visit = visit, .context = context};
    /* The loop is bounded, or a program that writes without end would keep us here. */
    for (size_t taken = 0; taken < DRAIN_LIMIT && (read_more(file, &delivery) || follow_replacement(file));)
        taken += READ_SIZE;
    if (is_last) {
        mark_parser_finish(&file->parser, deliver, &delivery);
        /* A mark that finds no room is lost without a trace. */
        file->had_no_room |= file->parser.line_number && !host_disk_room(file->fd).bytes;
    }
    /* Discarding stays one step behind, because a hotasm inside the program may read the same file. */
    if (file->is_ours && file->consumed - file->discarded >= 2 * (uint64_t)DISCARD_STEP)
        host_discard_front(file->fd, file->discarded = file->consumed - DISCARD_STEP);
}

void mark_file_visit_problems(const struct mark_file *file, problem_visitor *visit, void *context)
{
    /* The loss of the whole folder has a diagnostic of its own. */
    if (file->rewrites || (file->was_replaced && !(file->is_ours && workspace_was_deleted(file->workspace)))) {
        AUTO_FREE char *message =
            string_format("The program %s $" MARKS_VARIABLE ", so marks that hotasm had not yet read may be missing. "
                          "Only append to that file: open it with mode \"a\", or with >> in a shell.",
                          file->was_replaced ? "deleted or replaced" : "emptied or overwrote");
        visit(context, DIAGNOSTIC_BAD_MARKS, message);
    }
    if (file->had_no_room)
        visit(context, DIAGNOSTIC_BAD_MARKS,
              "The temporary folder had no room for $" MARKS_VARIABLE ", so any marks of the program's may be missing. "
              "Free some space there, or set TMPDIR to another folder.");
    if (file->parser.bad_lines) {
        AUTO_FREE char *message =
            string_format("Skipped %s line%s of $" MARKS_VARIABLE
                          ", starting at line %s. A mark is \"begin NAME NS\" or \"end NAME NS [OPS]\", "
                          "with whole numbers and no space in NAME.",
                          text_count(file->parser.bad_lines).text, plural(file->parser.bad_lines),
                          text_count(file->parser.first_bad_line).text);
        visit(context, DIAGNOSTIC_BAD_MARKS, message);
    }
    if (file->mistimed) {
        AUTO_FREE char *message = string_format(
            "Skipped %s mark%s with a time outside the run. Give times in nanoseconds on CLOCK_MONOTONIC.",
            text_count(file->mistimed).text, plural(file->mistimed));
        visit(context, DIAGNOSTIC_CLOCK_MISMATCH, message);
    }
}

void mark_file_close(struct mark_file *file)
{
    if (file->path)
        file_close(&file->fd);
    free(file->path);
    map_free(&file->versions_by_mark);
    mark_parser_free(&file->parser);
    *file = (struct mark_file){0};
}
