#include "view/view.h"

static const struct view views[] = {
    {"text", text_render, .is_for_terminal = true},
    {"json", json_render},
    {"asm", asm_render, .needs_loop = true},
    {"html", html_render, DETAIL_TIMELINE, .is_binary = true},
    {"pprof", pprof_render, DETAIL_PATHS, .is_binary = true, .is_export = true},
    {"folded", folded_render, DETAIL_PATHS, .is_export = true},
};

const struct view *view_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(views); i++)
        if (strcmp(views[i].name, name) == 0)
            return &views[i];
    return NULL;
}
