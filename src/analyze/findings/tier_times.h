/* How each Java method's time divides between HotSpot's interpreter and its compilers' tiers. */
#pragma once

#include "analyze/findings/search.h"
#include "analyze/jit/compiler_options.h"
#include "recording/tier_layout.h"

/* As a healthy program warms up, it throws a method away fewer times than this. Traps and new classes take more. */
enum { FEWEST_DISCARDS = 5, FEWEST_DISCARDS_OF_WARM_UP = 10 };

struct method_time {
    const struct code *code; /* Any of its codes gives its name, its size and its JVM. */
    double shares[TIER_COUNT];
    bool has_code[TIER_COUNT]; /* It was compiled at this tier, and that was sampled at some time. */
    /* This is its hottest place below C2 whose lines are at hand. Its code may be NULL. */
    struct code_place hottest;
    uint64_t hottest_weight;
};

/* All zeros is empty. */
struct tier_times {
    VECTOR(struct method_time) methods;
    struct map numbers;
    double shares[TIER_COUNT]; /* These are of all methods, with those that the interpreter ran without a name. */
};

/* Counts the JVMs that are under one restraint. */
struct tier_times tier_times_of(const struct finding_search *search, enum jit_restraint restraint);

/* The names must be interned. Returns NULL if the method has no code in the profile. */
const struct method_time *tier_times_find(const struct tier_times *times, const char *method, const char *signature);

/* Returns the share of the tiers that a method passes through on its way to its final code. */
double share_of_warming(const double shares[TIER_COUNT]);

bool method_time_is_programs_own(const struct method_time *method);

/* Makes the method's hottest place the finding's, or else the method itself. */
void finding_locate_in_method(struct finding_search *search, struct finding *finding, const struct method_time *method);

void tier_times_free(struct tier_times *times);
