/* The formats of a report. Each is a render function, and one row in view.c. */
#pragma once

#include "view/common/report_view.h"

#define VIEW_NAMES "text|json|html|pprof|folded|asm"

struct view {
    const char *name;
    report_renderer *render;
    enum detail detail;   /* The profile and the report must have this much. */
    bool is_binary;       /* It must not go to a terminal. */
    bool is_for_terminal; /* People read it, diagnostics and all, so it may share a program's output. */
    bool is_export;       /* It is for another program, whose users will not see its diagnostics. */
    bool needs_loop;      /* It shows the one loop that the report's options name. */
};

/* Returns NULL if there is no view of that name. */
const struct view *view_find(const char *name);
