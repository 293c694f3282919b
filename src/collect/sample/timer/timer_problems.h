/* Gathers the programs that the timer sampler left alone, and says why, with one diagnostic for each cause. */
#pragma once

#include "base/arena.h"
#include "base/vector.h"
#include "formats/timer_layout.h"
#include "recording/writer.h"

struct left_alone {
    enum timer_problem problem;
    const char *name;
};

/* A zeroed struct is an empty list. */
struct timer_problems {
    VECTOR(struct left_alone) programs;
    struct arena arena;
};

/* Adds a program under each of a set of problems. Unknown bits and repeats are ignored, and the name is copied. */
void timer_problems_add(struct timer_problems *list, uint64_t problems, const char *name);

/* Adds the notices that agents have left in the inbox. */
void timer_problems_read_notices(struct timer_problems *list, int inbox_fd);

/* Writes the diagnostics, and the count of programs as the property "left-alone". `other_sampler` is advice. */
void timer_problems_write(const struct timer_problems *list, const char *other_sampler, struct writer *writer);

void timer_problems_free(struct timer_problems *list);
