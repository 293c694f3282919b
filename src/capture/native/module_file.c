#include "capture/native/module_file.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "capture/os/mapped_file.h"
#include "capture/os/system.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#define RECENT_USE (120 * MILLISECOND)

/* A file that is likely to stay is worth a copy only up to these sizes, before and after its first sample. */
enum { UNSAMPLED_SIZE_LIMIT = 16 << 20, SAMPLED_SIZE_LIMIT = 64 << 20, NEW_FILE_SECONDS = 60 };

enum { SPARE_DESCRIPTORS = 24, COMPARED_SIZE = 256 << 10, STILL_MAPPED_SIZE = 64 };

static bool is_same_version(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
           memcmp(&a->st_mtim, &b->st_mtim, sizeof a->st_mtim) == 0;
}

static bool is_at_path(const struct stat *status, const char *path)
{
    struct stat now;
    return stat(path, &now) == 0 && is_same_version(status, &now);
}

static bool belongs_to_the_system(const char *path)
{
    return text_starts_with(path, "/usr/") || text_starts_with(path, "/lib") || text_starts_with(path, "/bin/") ||
           text_starts_with(path, "/sbin/");
}

/* A closed file still takes up the number of its descriptor. */
static bool is_short_of_descriptors(int fd)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 && (rlim_t)fd + SPARE_DESCRIPTORS >= limit.rlim_cur;
}

static bool deserves_a_copy(const struct module_file *file, bool is_sampled)
{
    if (file->was_new || !is_at_path(&file->status, file->path) || is_short_of_descriptors(file->native->fd))
        return true;
    return file->status.st_size <= (is_sampled ? SAMPLED_SIZE_LIMIT : UNSAMPLED_SIZE_LIMIT) &&
           !belongs_to_the_system(file->path);
}

static void free_mapping(struct mapping_event *mapping)
{
    free((void *)mapping->path);
    free((void *)mapping->build_id.data);
}

void module_file_set_mapping(struct module_file *file, const struct mapping_event *mapping)
{
    free_mapping(&file->mapping);
    file->mapping = *mapping;
    file->mapping.path = string_copy(mapping->path);
    file->mapping.build_id.data =
        mapping->build_id.size ? memory_copy(mapping->build_id.data, mapping->build_id.size) : NULL;
    file->is_gone = false;
    file->last_use = clock_now();
}

void module_file_init(struct module_file *file, struct native_file *native, const struct mapping_event *mapping,
                      const char *path)
{
    *file = (struct module_file){.path = string_copy(path), .last_use = clock_now(), .native = native};
    if (!mapping || !native)
        return;
    module_file_set_mapping(file, mapping);
    if (native->fd < 0)
        return;
    file->status = native->status;
    file->was_new = native->status.st_ctime + NEW_FILE_SECONDS > time(NULL);
}

struct native_file *module_file_make_copy(struct module_file *file, bool is_sampled, struct copy_budget budget)
{
    if (!file->mapping.path || !module_file_open(file) || file->native->fd < 0 || !deserves_a_copy(file, is_sampled) ||
        !budget.take(budget.context, (size_t)file->status.st_size))
        return NULL;
    AUTO_POINTER(native_file_free) struct native_file *copy = mapped_file_copy(file->native);
    return native_file_has_changed(file->native) ? NULL : TAKE(copy);
}

void module_file_use_copy(struct module_file *file, struct native_file *copy)
{
    native_file_free(file->native);
    file->native = copy;
}

enum comparison { CODE_IS_SAME, CODE_DIFFERS, CODE_IS_UNREADABLE };

static enum comparison compare_with_process(const struct native_file *native, const struct mapping_event *mapping,
                                            size_t limit)
{
    const struct segment *segment = native_file_segment_at_offset(native, mapping->file_offset);
    uint64_t skipped = segment ? mapping->file_offset - segment->file_offset : 0;
    size_t size = segment ? MIN(MIN(segment->size - skipped, mapping->size), limit) : 0;
    AUTO(buffer_free) struct buffer kept = {0};
    AUTO_FREE uint8_t *now = memory_zeroed(size + 1, 1);
    if (!size || !native->format->read(native, segment->address + skipped, size, &kept) ||
        !system_read_memory(mapping->pid, mapping->address, now, size))
        return CODE_IS_UNREADABLE;
    return memcmp(now, kept.data, size) == 0 ? CODE_IS_SAME : CODE_DIFFERS;
}

/* A file that nobody holds open gives up its inode to the next one, so an equal inode proves little. */
bool module_file_is_mapped_by(const struct module_file *file, const struct mapping_event *mapping)
{
    if (mapping->build_id.size || !mapping->inode)
        return true;
    AUTO_FREE char *root = system_process_root(mapping->pid), *in_root = string_format("%s%s", root, file->path);
    struct stat found;
    if ((stat(in_root, &found) == 0 && found.st_ino == mapping->inode) ||
        (stat(file->path, &found) == 0 && found.st_ino == mapping->inode))
        return is_same_version(&file->status, &found);
    /* On an overlay, stat and the kernel's mapping may give different inode numbers for one file. */
    if (is_at_path(&file->status, file->path) || is_at_path(&file->status, in_root))
        return true;
    enum comparison code = file->native && !file->is_closed ? compare_with_process(file->native, mapping, COMPARED_SIZE)
                                                            : CODE_IS_UNREADABLE;
    if (code != CODE_IS_UNREADABLE)
        return code == CODE_IS_SAME;
    /* A sampler that scans the process tells of the same mapping again and again. */
    return mapping->pid == file->mapping.pid && mapping->address == file->mapping.address &&
           access(file->path, F_OK) != 0;
}

static bool has_same_contents(const struct module_file *file, const struct native_file *found)
{
    return is_same_version(&file->status, &found->status) ||
           (found->build_id.size && bytes_equal(found->build_id, file->native->build_id) &&
            found->status.st_size == file->status.st_size);
}

/* The libraries that parse the file know it by the number of its descriptor, so that number is kept. */
static bool replace_descriptor(struct native_file *native, int fd)
{
    return dup2(fd, native->fd) >= 0 && fcntl(native->fd, F_SETFD, FD_CLOEXEC) == 0;
}

static bool open_again(struct module_file *file)
{
    AUTO_POINTER(native_file_free) struct native_file *found = NULL;
    error_free(mapped_file_open(&file->mapping, file->path, &found));
    if (found && !file->native)
        file->native = TAKE(found);
    else if (found && found->fd < 0 && !file->remains)
        file->remains = TAKE(found);
    if (found && found->fd >= 0 && has_same_contents(file, found) && replace_descriptor(file->native, found->fd)) {
        file->native->status = found->status;
        file->is_closed = false;
    }
    if (!file->native || file->is_closed)
        return false;
    file->status = file->native->fd >= 0 ? file->native->status : file->status;
    return true;
}

bool module_file_open(struct module_file *file)
{
    file->last_use = clock_now();
    if (file->native && !file->is_closed && !native_file_has_changed(file->native))
        return true;
    module_file_close(file);
    file->is_gone = file->is_gone || !file->mapping.path || !open_again(file);
    return !file->is_gone;
}

void module_file_close(struct module_file *file)
{
    if (!file->mapping.path || !file->native || file->native->fd < 0 || file->is_closed)
        return;
    AUTO_CLOSE int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    file->is_closed = nothing >= 0 && replace_descriptor(file->native, nothing);
}

bool module_file_may_stay_open(const struct module_file *file)
{
    return file->native && !file->is_closed && !file->was_new && belongs_to_the_system(file->path) &&
           clock_now() < file->last_use + RECENT_USE;
}

bool module_file_take_remains(struct module_file *file)
{
    if (!file->remains)
        return false;
    native_file_free(file->native);
    file->native = TAKE(file->remains);
    file->is_closed = file->is_gone = false;
    return true;
}

bool module_file_has_lost_its_path(const struct module_file *file)
{
    return file->mapping.path && file->native && file->native->fd >= 0 && !is_at_path(&file->status, file->path);
}

bool module_file_is_still_mapped(const struct module_file *file)
{
    return compare_with_process(file->native, &file->mapping, STILL_MAPPED_SIZE) == CODE_IS_SAME;
}

void module_file_drop_copy(struct module_file *file)
{
    native_file_free(TAKE(file->native));
    file->is_closed = false;
}

void module_file_free(struct module_file *file)
{
    native_file_free(file->native);
    native_file_free(file->remains);
    free(file->path);
    free_mapping(&file->mapping);
}
