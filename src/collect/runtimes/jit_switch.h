/* An environment setting that makes a runtime write a jitdump or a perf map, and how to tell it from the user's own. */
#pragma once

#include "collect/os/process_view.h"
#include "collect/program/launch.h"
#include "collect/program/workspace.h"

/* A file that the switch makes a runtime write. */
enum jit_file { JIT_FILE_DUMP = 1 << 0, JIT_FILE_MAP = 1 << 1 };

struct jit_switch {
    /*
     * We put this text in the environment. It is spelt as no user would spell it, so that theirs can be told from it.
     */
    const char *mark;
    const char *companion; /* This text is ours too, once for each mark: another option, or the mark as an argument. */
    unsigned files;
    /* A user asks for each file by one of these texts, in a command or its environment. The lists end in NULL. */
    const char *const *dump_requests, *const *map_requests;
    /* Returns true if a process that maps a file of this name is that runtime. */
    bool (*is_runtime_file)(const char *name);
    /* Returns true if a jitdump in such a process is the runtime's, and not that of some library in it. */
    bool (*wrote_dump)(const char *folder, bool is_from_v8);
    /* This variable, if it is set, names the jitdump's folder in place of /tmp. It may be NULL. */
    const char *dump_folder_variable;
    /* Deletes what else the switch leaves in the jitdump's folder. This may be NULL. */
    void (*delete_by_products)(struct process_view *view, const char *folder);
    /* This says how the switch changes what is measured, if it does so by much. It may be NULL. */
    const char *side_effect_message;
};

bool jit_switch_is_on(const struct jit_switch *jit_switch, const struct launch_plan *plan);

/* Returns the files that the user asks for in `text`, which is arguments and environment with spaces between them. */
unsigned jit_switch_requests_in(const struct jit_switch *jit_switch, const char *text);

/* Does the same for a planned command and our own environment. `in_scripts` adds the small files that it names. */
unsigned jit_switch_requests_of(const struct jit_switch *jit_switch, const struct launch_plan *plan, bool in_scripts);

/* Puts options before the user's own value, so that theirs wins. */
void jit_switch_prepend(struct launch_plan *plan, const char *variable, const char *options);

/* Serves as `wrote_dump` for the runtimes whose jitdump is always in /tmp. */
bool jit_switch_dump_is_in_tmp(const char *folder, bool is_from_v8);

/* Tells whether a runtime can write a jitdump in /tmp without coming to harm. If not, it leaves a notice. */
bool jit_switch_may_dump_in_tmp(const struct workspace *workspace);
