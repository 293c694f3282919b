#include "capture/native/module_set.h"

#include "base/clock.h"
#include "base/text.h"
#include "capture/os/mapped_file.h"

#define DELETED " (deleted)"

static bool is_anonymous(const char *path)
{
    static const char *const prefixes[] = {"//anon", "/dev/zero", "/SYSV", "/anon_hugepage"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts_with(path, prefixes[i]))
            return true;
    return *path != '/' && strcmp(path, "[vdso]") != 0;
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
    if (known && (set->finder.open || module_accept_mapping(known, mapping)))
        return known;

    AUTO_FREE char *path = string_format("%.*s", (int)length, mapping->path);
    struct native_file *file = NULL;
    AUTO_POINTER(error_free)
    struct error *problem = set->finder.open ? set->finder.open(set->finder.context, mapping, path, &file)
                                             : mapped_file_open(mapping, path, &file);
    if (!file && (!problem || (text_starts_with(path, "/memfd:") && !mapping->build_id.size)))
        return NULL;
    if (!file && known && !known->has_file)
        return known;
    struct module *module = module_new(MODULE_FIRST_FILE + set->all.count, path, file,
                                       set->finder.open ? NULL : mapping, problem ? problem->message : NULL);
    module->awaits_servers = set->servers;
    vector_push(&set->all, module);
    map_set_pointer(&set->by_identity, path_hash, version, module);
    module_copies_add_mapped(&set->copies, module);
    return module;
}

void module_set_release_files(struct module_set *set)
{
    vector_each (module, &set->all)
        module_release_file(*module, set->copies.writer);
    set->copies.released_at = clock_now();
}

void module_set_free(struct module_set *set)
{
    vector_each (module, &set->all)
        module_free(*module);
    vector_free(&set->all);
    module_copies_free(&set->copies);
    map_free(&set->by_identity);
}
