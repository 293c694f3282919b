#include "collect/jit/litter.h"

#include "base/file.h"
#include "base/text.h"
#include "collect/jit/perf_map_follower.h"

enum { FOLDER_LIMIT = 64 };

void litter_claim(struct litter *litter, struct active_switch *active, const struct process_view *view)
{
    if (litter->cause == active->jit_switch)
        return;
    litter->cause = active->jit_switch;
    AUTO(buffer_free) struct buffer command = {0};
    if (process_view_read_command(view, &command)) {
        unsigned requests = jit_switch_requests_in(litter->cause, buffer_text(&command));
        litter->files = strstr(buffer_text(&command), litter->cause->mark) ? litter->cause->files & ~requests : 0;
        active->requests |= requests;
    } else {
        litter->files = litter->cause->files & ~active->requests;
    }
    litter_note_working_folder(litter, view);
}

void litter_inherit(struct litter *litter, const struct litter *parent)
{
    litter->cause = parent->cause;
    litter->files = parent->files;
}

static void note_folder(struct litter *litter, const char *path)
{
    vector_each (folder, &litter->folders)
        if (text_equal(*folder, path))
            return;
    if (path && litter->folders.count < FOLDER_LIMIT)
        vector_push(&litter->folders, string_copy(path));
}

void litter_note_working_folder(struct litter *litter, const struct process_view *view)
{
    AUTO_FREE char *folder = litter->files && litter->cause->sweep ? process_view_working_folder(view) : NULL;
    note_folder(litter, folder);
}

void litter_delete_dump(struct litter *litter, struct process_view *view, const char *path, bool is_from_v8)
{
    AUTO_FREE char *folder = path_folder(path);
    if (litter->files & JIT_FILE_DUMP && litter->cause->wrote_dump(folder, is_from_v8)) {
        process_view_delete(view, path);
        note_folder(litter, folder);
    }
}

void litter_delete_map(const struct litter *litter, struct process_view *view)
{
    AUTO_FREE char *path = litter->files & JIT_FILE_MAP ? perf_map_path(view) : NULL;
    if (path)
        process_view_delete(view, path);
}

void litter_sweep(struct litter *litter, struct process_view *view)
{
    if (litter->is_swept)
        return;
    litter->is_swept = true;
    litter_delete_map(litter, view);
    /* If the user asked for any of the files, the by-products would have been there without us. */
    if (litter->files && litter->files == litter->cause->files && litter->cause->sweep)
        vector_each (folder, &litter->folders)
            litter->cause->sweep(view, *folder);
}

void litter_free(struct litter *litter)
{
    vector_each (folder, &litter->folders)
        free(*folder);
    vector_free(&litter->folders);
}
