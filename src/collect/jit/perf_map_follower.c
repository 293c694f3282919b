#include "collect/jit/perf_map_follower.h"

#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <unistd.h>

/* The limit for one drain keeps a program that writes without end from holding up the samples. */
enum { DRAIN_LIMIT = 256 << 20 };

char *perf_map_path(const struct process_view *view)
{
    /* The system's own link is the one that may be followed. */
    AUTO_FREE char *real = realpath("/tmp", NULL);
    return string_format("%s/perf-%u.map", real ? real : "/tmp", view->own_pid);
}

/* Some writers make the whole map anew each time, in place or under another name. */
static void look_for_new_file(struct perf_map_follower *follower, struct process_view *view)
{
    AUTO_FREE char *path = perf_map_path(view);
    AUTO_CLOSE int fd = process_view_open_file(view, path);
    follower->refusal = fd < 0 && (errno == EPERM || errno == EACCES) ? errno : 0;
    struct stat old = {0}, found = {0};
    if (fd < 0 || fstat(fd, &found))
        return;
    if (follower->fd >= 0 && fstat(follower->fd, &old) == 0 && old.st_ino == found.st_ino &&
        (uint64_t)found.st_size >= follower->offset)
        return;
    perf_map_follower_free(follower);
    follower->fd = file_take(&fd);
}

void perf_map_follower_drain(struct perf_map_follower *follower, struct process_view *view, struct load_merger *merger,
                             bool has_ended)
{
    look_for_new_file(follower, view);
    struct stat status;
    if (follower->fd < 0 || fstat(follower->fd, &status))
        return;
    AUTO(buffer_free) struct buffer space = {0};
    uint64_t end = MIN((uint64_t)status.st_size, follower->offset + DRAIN_LIMIT);
    while (follower->offset < end) {
        size_t size = MIN(end - follower->offset, PERF_MAP_LINE_LIMIT);
        uint8_t *data = buffer_reserve(&space, size);
        if (!file_read_at(follower->fd, data, size, follower->offset))
            return;
        struct cursor input = cursor_over((struct bytes){.data = data, .size = size});
        bool is_whole = has_ended && follower->offset + size == (uint64_t)status.st_size;
        for (struct code_load load; perf_map_next(&follower->map, &input, is_whole, &load);)
            load_merger_add_untimed(merger, &load);
        if (!input.position)
            return;
        follower->offset += input.position;
    }
}

void perf_map_follower_finish(const struct perf_map_follower *follower, const struct process_view *view,
                              struct writer *writer)
{
    AUTO_FREE char *path = perf_map_path(view);
    const struct perf_map *map = &follower->map;
    if (follower->refusal)
        writer_add_diagnostic(writer, DIAGNOSTIC_UNKNOWN_CODE,
                              "%s was not read. It must be a regular file, not a link, that hotasm may read and that "
                              "the user of process %u owns.",
                              path, view->pid);
    if (map->bad_lines)
        writer_add_diagnostic(writer, DIAGNOSTIC_DAMAGED,
                              "hotasm skipped %s line%s of %s, starting with line %s, so that code has no name. A line "
                              "must be \"START SIZE NAME\", in hexadecimal, with a size of at most 16 MiB.",
                              text_count(map->bad_lines).text, plural(map->bad_lines), path,
                              text_count(map->first_bad_line).text);
}

void perf_map_follower_free(struct perf_map_follower *follower)
{
    file_close(&follower->fd);
    perf_map_free(&follower->map);
    follower->offset = 0;
}
