/* An environment setting that makes a runtime write a jitdump or a perf map, and how to tell whose wish that was. */
#pragma once

#include "collect/os/process_view.h"
#include "collect/program/launch.h"

/* A file that the switch makes a runtime write. */
enum jit_file { JIT_FILE_DUMP = 1 << 0, JIT_FILE_MAP = 1 << 1 };

struct jit_switch {
    /* What we put in the environment, spelt as no user would, so that theirs can be told from it. */
    const char *mark;
    const char *companion; /* What else is ours, once for each mark: another option, or the mark as an argument. */
    unsigned files;
    /* Text in a command or its environment by which a user asks for each file. The lists end in NULL. */
    const char *const *dump_requests, *const *map_requests;
    /* Whether a process that maps a file of this name is that runtime. */
    bool (*is_runtime_file)(const char *name);
    /* If this is set, a process that writes a V8 jitdump is that runtime too, whatever files it maps. */
    bool embeds_v8;
    /* Whether a jitdump in such a process is the runtime's, and not that of some library in it. */
    bool (*wrote_dump)(const char *folder, bool is_from_v8);
    /* Deletes what else the switch leaves in a folder; or NULL. */
    void (*delete_by_products)(struct process_view *view, const char *folder);
    /* What it means if the perf map appears and the jitdump does not; or NULL. */
    const char *missing_dump_message;
    /* How the switch changes what is measured, if it does so by much; or NULL. */
    const char *side_effect_message;
};

bool jit_switch_is_on(const struct jit_switch *jit_switch, const struct launch_plan *plan);

/* Which files the user asks for in `text`: arguments and environment, with spaces between them. */
unsigned jit_switch_requests_in(const struct jit_switch *jit_switch, const char *text);

/* The same for a planned command and our own environment. `in_scripts` adds the small files that it names. */
unsigned jit_switch_requests_of(const struct jit_switch *jit_switch, const struct launch_plan *plan, bool in_scripts);

/* Puts options before the user's own value, so that theirs wins. */
void jit_switch_prepend(struct launch_plan *plan, const char *variable, const char *options);

/* For the runtimes whose jitdump is always in /tmp. */
bool jit_switch_dump_is_in_tmp(const char *folder, bool is_from_v8);
