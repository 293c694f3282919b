#include "capture/elf/debug_search.h"

#include "base/file.h"
#include "capture/elf/debug_sections.h"

#include <errno.h>

void debug_file_detach(struct debug_file *file)
{
    if (!file->elf || file->elf->fd < 0)
        return;
    debug_sections_preload(file->elf);
    elf_cntl(file->elf->elf, ELF_C_FDDONE);
    file_close(&file->elf->fd);
}

void debug_file_keep(struct debug_file *file, struct copy_budget budget)
{
    if (file->elf && !budget.take(budget.context, (size_t)file->elf->status.st_size))
        debug_file_free(file);
    debug_file_detach(file);
}

void debug_file_free(struct debug_file *file)
{
    elf_file_free(file->elf);
    free(file->path);
    *file = (struct debug_file){0};
}

/* A file that was cut short has lost the headers of its sections, which come last. */
static bool has_sections(const struct elf_file *file)
{
    size_t count = 0;
    return elf_getshdrnum(file->elf, &count) == 0 && count;
}

static void try_path(struct debug_search *search, const char *path)
{
    AUTO_CLOSE int fd = file_open_regular(path);
    if (fd < 0 && (errno != EACCES || stat(path, &(struct stat){0})))
        return;
    /* The files of /proc have no size, and merely reading some of them has effects. */
    struct stat status;
    bool is_open = fd >= 0, has_size = is_open && fstat(fd, &status) == 0 && status.st_size;
    AUTO_POINTER(elf_file_free) struct elf_file *file = has_size ? elf_file_from_fd(file_take(&fd)) : NULL;
    const char *reason = is_open ? "is damaged, or no ELF file" : "may not be read by this user";
    if (file && has_sections(file))
        reason = search->judge(file, search->wanted);
    if (!reason)
        search->found = (struct debug_file){.elf = TAKE(file), .path = string_copy(path)};
    else if (*reason && !search->refusal)
        search->refusal = string_format("%s %s", path, reason);
}

void debug_search_try(struct debug_search *search, const char *format, ...)
{
    if (search->found.elf)
        return;
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *path = string_vformat(format, arguments);
    va_end(arguments);
    try_path(search, path);
    AUTO_FREE char *in_root = search->root && *path == '/' ? string_format("%s%s", search->root, path) : NULL;
    if (in_root && !search->found.elf)
        try_path(search, in_root);
}

void debug_search_try_build_id(struct debug_search *search, struct bytes build_id)
{
    if (build_id.size < 2)
        return;
    AUTO(buffer_free) struct buffer rest = {0};
    for (size_t i = 1; i < build_id.size; i++)
        buffer_printf(&rest, "%02x", build_id.data[i]);
    debug_search_try(search, DEBUG_FOLDER "/.build-id/%02x/%s.debug", build_id.data[0], buffer_text(&rest));
}

struct debug_file debug_search_take(struct debug_search *search)
{
    struct debug_file found = search->found;
    search->found = (struct debug_file){0};
    return found;
}

void debug_search_free(struct debug_search *search)
{
    debug_file_free(&search->found);
    free(search->refusal);
}
