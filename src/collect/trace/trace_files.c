#include "collect/trace/trace_files.h"

#include "base/file.h"
#include "base/text.h"
#include "capture/elf/likely_files.h"
#include "formats/probe_providers.h"

#include <fcntl.h>

struct trace_file *trace_files_add(struct trace_files *files, const struct elf_file *file, const char *path)
{
    if (!file || file->fd < 0)
        return NULL;
    struct trace_file *found = map_get_pointer(&files->by_identity, file->status.st_dev, file->status.st_ino);
    if (found)
        return found;
    /* A file without probes is not remembered: it is not held open, so another may get its inode. */
    probe_sites sites = {0};
    elf_add_probe_sites(file, &files->arena, &sites);
    if (!sites.count)
        return NULL;
    found = arena_zeroed(&files->arena, 1, sizeof *found);
    *found = (struct trace_file){
        .path = arena_format(&files->arena, "%s", path), .fd = fcntl(file->fd, F_DUPFD_CLOEXEC, 0), .sites = sites};
    map_set_pointer(&files->by_identity, file->status.st_dev, file->status.st_ino, found);
    vector_push(&files->with_probes, found);
    return found;
}

void trace_files_add_likely(struct trace_files *files, const char *name)
{
    AUTO(likely_files_free) struct likely_files likely = {0};
    likely_files_add(&likely, name);
    vector_each (path, &likely.paths) {
        AUTO_POINTER(elf_file_free) struct elf_file *file = elf_file_from_fd(file_open_regular(*path));
        trace_files_add(files, file, *path);
    }
}

static struct probe_description describe(const struct probe_site *site, const char *path, struct arena *arena)
{
    struct probe_description description = {.probe = site->probe, .file = path};
    struct probe_types types = probe_known_types(site->probe, site->arguments.count, arena);
    for (size_t i = 0; i < site->arguments.count; i++) {
        const struct usdt_argument *argument = &site->arguments.items[i];
        size_t shown = description.count++;
        const char *type = arena_format(arena, "%sint%d", argument->is_signed ? "" : "u", argument->size * 8);
        if (shown < types.count) {
            type = probe_type_name(types.items[shown]);
            description.arguments[shown].name = types.names[shown];
            i += types.items[shown] == TYPE_COUNTED_STRING;
        }
        description.arguments[shown].type = argument->location == USDT_UNREADABLE ? "unreadable" : type;
    }
    return description;
}

static int by_name(const void *left, const void *right)
{
    const struct probe_description *a = left, *b = right;
    return text_compare(a->probe, b->probe) ?: text_compare(a->file, b->file);
}

void trace_files_describe(struct trace_files *files, probe_descriptions *descriptions)
{
    vector_each (file, &files->with_probes) {
        AUTO(map_free) struct map rows = {0};
        vector_each (site, &(*file)->sites) {
            uint64_t row = map_get(&rows, (uintptr_t)site->probe, site->arguments.count);
            if (!row) {
                vector_push(descriptions, describe(site, (*file)->path, &files->arena));
                map_set(&rows, (uintptr_t)site->probe, site->arguments.count, row = descriptions->count);
            }
            descriptions->items[row - 1].sites++;
        }
    }
    vector_sort(descriptions, by_name);
}

void trace_files_free(struct trace_files *files)
{
    vector_each (file, &files->with_probes) {
        file_close(&(*file)->fd);
        vector_free(&(*file)->sites);
        vector_free(&(*file)->uprobes);
    }
    vector_free(&files->with_probes);
    map_free(&files->by_identity);
    arena_free(&files->arena);
}
