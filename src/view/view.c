#include "view/view.h"

static const struct view views[] = {
    {.name = "text", .render = text_render, .is_for_terminal = true},
    {.name = "json", .render = json_render},
    {.name = "asm", .render = asm_render, .needs_loop = true},
    {.name = "html", .render = html_render, .detail = DETAIL_TIMELINE, .is_binary = true},
    {.name = "pprof", .render = pprof_render, .detail = DETAIL_PATHS, .is_binary = true, .is_export = true},
    {.name = "folded", .render = folded_render, .detail = DETAIL_PATHS, .is_export = true},
};

const struct view *view_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(views); i++)
        if (strcmp(views[i].name, name) == 0)
            return &views[i];
    return NULL;
}
