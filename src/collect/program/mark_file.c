#include "collect/program/mark_file.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "collect/os/host.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define VARIABLE "HOTASM_MARKS"
#define FILE_NAME "marks"

enum { READ_SIZE = 64 << 10, DRAIN_LIMIT = 64 << 20, DISCARD_STEP = 4 << 20 };

struct error *mark_file_open(struct mark_file *file, const struct workspace *workspace)
{
    const char *outer = getenv(VARIABLE);
    *file = (struct mark_file){.fd = outer && *outer == '/' ? file_open_regular(outer) : -1, .opened_at = clock_now()};
    if (outer && file->fd >= 0) {
        file->path = string_copy(outer);
        lseek(file->fd, 0, SEEK_END);
        return NULL;
    }
    file->path = string_format("%s/" FILE_NAME, workspace->inbox);
    file->is_ours = true;
    file->fd = openat(workspace->inbox_fd, FILE_NAME, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    /* Who may write is settled by who can reach the inbox. */
    if (file->fd < 0 || fchmod(file->fd, 0666))
        return error_system(errno, "cannot create %s", file->path);
    return NULL;
}

void mark_file_announce(const struct mark_file *file, struct launch_plan *plan)
{
    launch_plan_set(plan, VARIABLE, file->path);
}

struct delivery {
    struct mark_file *file;
    uint64_t now;
    mark_visitor *visit;
    void *context;
};

static void deliver(void *context, const struct mark_record *mark)
{
    struct delivery *delivery = context;
    /* A program may round its clock, or mark ahead by a little. */
    if (saturating_add(mark->time, SECOND) < delivery->file->opened_at || mark->time > delivery->now + SECOND)
        delivery->file->mistimed++;
    else
        delivery->visit(delivery->context, mark);
}

void mark_file_drain(struct mark_file *file, bool is_last, mark_visitor *visit, void *context)
{
    if (!file->path)
        return;
    struct delivery delivery = {.file = file, .now = clock_now(), .visit = visit, .context = context};
    uint8_t bytes[READ_SIZE];
    ssize_t size = READ_SIZE;
    /* The loop is bounded, or a program that writes without end would keep us here. */
    for (size_t taken = 0; size == READ_SIZE && taken < DRAIN_LIMIT && (size = read(file->fd, bytes, READ_SIZE)) > 0;
         taken += READ_SIZE) {
        delivery.now = clock_now();
        mark_parser_feed(&file->parser, (struct bytes){.data = bytes, .size = (size_t)size}, deliver, &delivery);
        file->consumed += (uint64_t)size;
    }
    if (is_last)
        mark_parser_finish(&file->parser, deliver, &delivery);
    /* Discarding stays one step behind, because a hotasm inside the program may read the same file. */
    if (file->is_ours && file->consumed - file->discarded >= 2 * (uint64_t)DISCARD_STEP)
        host_discard_front(file->fd, file->discarded = file->consumed - DISCARD_STEP);
}

void mark_file_visit_problems(const struct mark_file *file, problem_visitor *visit, void *context)
{
    if (file->parser.bad_lines) {
        AUTO_FREE char *message =
            string_format("Skipped %s line%s of $" VARIABLE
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
    mark_parser_free(&file->parser);
    *file = (struct mark_file){0};
}
