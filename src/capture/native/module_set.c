#include "capture/native/module_set.h"

#include "base/clock.h"
#include "base/text.h"
#include "capture/os/mapped_file.h"
#include "capture/os/system.h"

#define DELETED " (deleted)"

enum { COMPARED_SIZE = 256 << 10 };

static bool is_anonymous(const char *path)
{
    static const char *const prefixes[] = {"//anon", "/dev/zero", "/SYSV", "/anon_hugepage"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts_with(path, prefixes[i]))
            return true;
    return *path != '/' && strcmp(path, "[vdso]") != 0;
}

/* A file that we do not hold open can give up its inode to another, which only the code itself then tells apart. */
static bool inode_was_reused(const struct native_file *file, const struct mapping_event *mapping)
{
    const struct segment *segment = native_file_segment_at_offset(file, mapping->file_offset);
    if (file->fd >= 0 || !mapping->inode || !segment)
        return false;
    uint64_t skipped = mapping->file_offset - segment->file_offset;
    size_t size = MIN(MIN(segment->size - skipped, mapping->size), COMPARED_SIZE);
    AUTO(buffer_free) struct buffer kept = {0};
    AUTO_FREE uint8_t *now = memory_zeroed(size, 1);
    return size && file->format->read(file, segment->address + skipped, size, &kept) &&
           system_read_memory(mapping->pid, mapping->address, now, size) && memcmp(now, kept.data, size) != 0;
}

struct module *module_set_find(struct module_set *set, const struct mapping_event *mapping)
{
    if (is_anonymous(mapping->path))
        return NULL;
    size_t length = strlen(mapping->path) - (text_ends_with(mapping->path, DELETED) ? strlen(DELETED) : 0);
    uint64_t path_hash = hash_bytes(mapping->path, length);
    uint64_t version = hash_bytes(mapping->build_id.data, mapping->build_id.size) + mapping->inode;
    if (*mapping->path == '[')
        version = (set->finder.open ? version : 0) +
                  (mapping->address > UINT32_MAX); /* A 32-bit process has a vdso of its own. */
    struct module *known = map_get_pointer(&set->by_identity, path_hash, version);
    if (known && set->finder.open)
        return known;
    if (known && module_is_readable(known) && !inode_was_reused(module_file(known), mapping))
        return known;

    AUTO_FREE char *path = string_format("%.*s", (int)length, mapping->path);
    struct native_file *file = NULL;
    AUTO_POINTER(error_free)
    struct error *problem = set->finder.open ? set->finder.open(set->finder.context, mapping, path, &file)
                                             : mapped_file_open(mapping, path, &file);
    if (!file && (!problem || (text_starts_with(path, "/memfd:") && !mapping->build_id.size)))
        return NULL;
    if (!file && known && !module_file(known))
        return known;
    struct module *module =
        module_new(MODULE_FIRST_FILE + set->all.count, path, file, problem ? problem->message : NULL);
    vector_push(&set->all, module);
    map_set_pointer(&set->by_identity, path_hash, version, module);
    return module;
}

void module_set_free(struct module_set *set)
{
    vector_each (module, &set->all)
        module_free(*module);
    vector_free(&set->all);
    map_free(&set->by_identity);
}
