#include "capture/os/mapped_file_bsd.h"

#include "capture/macho/macho_file.h"
#include "capture/macho/shared_cache.h"

struct error *mapped_file_open(const struct mapping_event *mapping, const char *path, struct native_file **file)
{
    struct cached_image image;
    if (mapping->inode || !shared_cache_find_path(shared_cache_of_host(), path, &image))
        return mapped_file_open_by_path(mapping, path, file);
    *file = macho_from_memory(shared_cache_of_host(), image.position);
    return *file ? NULL : error_new("its entry in the shared cache cannot be read");
}

/* Mach-O files give no lines, so little is lost if one is deleted after it has run. */
struct native_file *mapped_file_copy(const struct native_file *file)
{
    return NULL;
}
