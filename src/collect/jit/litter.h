/* Deletes the files that a process wrote only because hotasm switched them on, and no others. */
#pragma once

#include "collect/runtimes/jit_switch.h"

/* A switch that is on for this run. */
struct active_switch {
    const struct jit_switch *jit_switch;
    unsigned requests; /* What the user is known to have asked for, anywhere in the run. */
};

/* All zeros is a process that we switched nothing on in. */
struct litter {
    const struct jit_switch *cause;
    unsigned files;
    bool is_swept;
    VECTOR(char *) folders;
};

/* Works out which files are ours, in a process that has turned out to be this switch's runtime. */
void litter_claim(struct litter *litter, struct active_switch *active, const struct process_view *view);

void litter_inherit(struct litter *litter, const struct litter *parent);

/* Files are deleted while open and still growing, so that they are gone even if hotasm is killed. */
void litter_delete_dump(struct litter *litter, struct process_view *view, const char *path, bool is_from_v8);
void litter_delete_map(const struct litter *litter, struct process_view *view);

/* Notes where the process now is, since it may leave more there. */
void litter_note_working_folder(struct litter *litter, const struct process_view *view);

/* Deletes the rest, once only, when the process or the run has ended: its pid may be reused. */
void litter_sweep(struct litter *litter, struct process_view *view);

void litter_free(struct litter *litter);
