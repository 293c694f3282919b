/* Deletes the files that a process wrote only because hotasm switched them on, and no others. */
#pragma once

#include "collect/runtimes/jit_switch.h"

/* A switch that is on for this run. */
struct active_switch {
    const struct jit_switch *jit_switch;
    unsigned requests; /* These are the files that the user is known to have asked for, anywhere in the run. */
};

/* The files that we caused in one process. A zeroed struct is a process in which we switched nothing on. */
struct caused_files {
    const struct jit_switch *cause;
    /* This is a set of enum jit_file. */
    unsigned files;
    bool has_deleted_rest;
    VECTOR(char *) folders;
};

/* Works out which files are ours, in a process that has turned out to be this switch's runtime. */
void caused_files_claim(struct caused_files *caused, struct active_switch *active, const struct process_view *view);

void caused_files_inherit(struct caused_files *caused, const struct caused_files *parent);

/* Files are deleted while open and still growing, so that they are gone even if hotasm is killed. */
void caused_files_delete_dump(struct caused_files *caused, struct process_view *view, const char *path,
                              bool is_from_v8);
void caused_files_delete_map(const struct caused_files *caused, struct process_view *view);

/* Deletes the rest, once only, when the process or the run has ended: its pid may be reused. */
void caused_files_delete_rest(struct caused_files *caused, struct process_view *view);

void caused_files_free(struct caused_files *caused);
