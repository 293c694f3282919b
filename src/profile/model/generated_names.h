/*
 * Takes out of names the numbers that a compiler or a runtime made up, which differ from one run or build to the next.
 */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

enum generated_class {
    CLASS_FORWARDS, /* A lambda's class, or a reflective accessor, only calls one method. */
    CLASS_PLUMBING, /* A method handle's form, or a proxy, is told from others by its methods' signatures. */
    CLASS_HIDDEN,
};

/* An address or a counter that a JVM put in the name of a class. */
struct made_up_part {
    size_t start, end;
    enum generated_class kind;
};

/* Finds the first such part that starts at `from` or later. */
bool made_up_part_find(const char *name, size_t from, struct made_up_part *part);

/*
 * Returns the name without what differs between runs of one program, such as a hidden class's address. The result is
 * interned in `arena`, and NULL stays NULL.
 */
const char *name_across_runs(struct arena *arena, const char *name);

/* Also takes out what differs between builds, such as a lambda's number. Different methods may come out the same. */
const char *name_across_builds(struct arena *arena, const char *name);

/* Tells whether a call that a method of a lambda's class makes is the one that the class is there for. */
bool is_forwarded_call(const char *caller, const char *callee);
