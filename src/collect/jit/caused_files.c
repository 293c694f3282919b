#include "collect/jit/caused_files.h"

#include "base/file.h"
#include "base/text.h"
#include "collect/jit/perf_map_follower.h"

enum { FOLDER_LIMIT = 64 };

void caused_files_claim(struct caused_files *caused, struct active_switch *active, const struct process_view *view)
{
    if (caused->cause == active->jit_switch)
        return;
    caused->cause = active->jit_switch;
    AUTO(buffer_free) struct buffer command = {0};
    if (process_view_read_command(view, &command)) {
        unsigned requests = jit_switch_requests_in(caused->cause, buffer_text(&command));
        caused->files = strstr(buffer_text(&command), caused->cause->mark) ? caused->cause->files & ~requests : 0;
        active->requests |= requests;
    } else {
        caused->files = caused->cause->files & ~active->requests;
    }
}

void caused_files_inherit(struct caused_files *caused, const struct caused_files *parent)
{
    caused->cause = parent->cause;
    caused->files = parent->files;
}

static void add_folder(struct caused_files *caused, const char *path)
{
    vector_each (folder, &caused->folders)
        if (text_equal(*folder, path))
            return;
    if (path && caused->folders.count < FOLDER_LIMIT)
        vector_push(&caused->folders, string_copy(path));
}

void caused_files_delete_dump(struct caused_files *caused, struct process_view *view, const char *path, bool is_from_v8)
{
    AUTO_FREE char *folder = path_folder(path);
    if (caused->files & JIT_FILE_DUMP && caused->cause->wrote_dump(folder, is_from_v8)) {
        process_view_delete(view, path);
        add_folder(caused, folder);
    }
}

void caused_files_delete_map(const struct caused_files *caused, struct process_view *view)
{
    AUTO_FREE char *path = caused->files & JIT_FILE_MAP ? perf_map_path(view) : NULL;
    if (path)
        process_view_delete(view, path);
}

void caused_files_delete_rest(struct caused_files *caused, struct process_view *view)
{
    if (caused->has_deleted_rest)
        return;
    caused->has_deleted_rest = true;
    caused_files_delete_map(caused, view);
    /* If the user asked for any of the files, the by-products would have been there without us. */
    if (caused->files && caused->files == caused->cause->files && caused->cause->delete_by_products)
        vector_each (folder, &caused->folders)
            caused->cause->delete_by_products(view, *folder);
}

void caused_files_free(struct caused_files *caused)
{
    vector_each (folder, &caused->folders)
        free(*folder);
    vector_free(&caused->folders);
}
