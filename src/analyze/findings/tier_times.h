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

/* Each JVM warms up by itself, and its names may stand for other code than another's, so each is judged alone. */
struct tier_times {
    const struct runtime *runtime;
    uint32_t pid;
    enum jit_restraint restraint;
    /* This is its part of the Java time of all JVMs. Limits on shares shrink with it, as findings at a line add up. */
    double part;
    VECTOR(struct method_time) methods;
    struct map numbers;
    double shares[TIER_COUNT]; /* These are of all methods, with those that the interpreter ran without a name. */
};

typedef VECTOR(struct tier_times) jvm_times;

/* Returns the JVMs that have a method and some time in Java. */
jvm_times jvm_times_of(const struct finding_search *search);

/* The names must be interned. Returns NULL if the method has no code in the profile. */
const struct method_time *tier_times_find(const struct tier_times *times, const char *method, const char *signature);

/* Returns the share of the tiers that a method passes through on its way to its final code. */
double share_of_warming(const double shares[TIER_COUNT]);

bool method_time_is_programs_own(const struct method_time *method);

/* Makes the method's hottest place the finding's, or else the method itself. */
void finding_locate_in_method(struct finding_search *search, struct finding *finding, const struct method_time *method);

/* Says that the evidence so far is of one JVM, if there are others. */
void finding_tell_of_jvm(struct finding_search *search, struct finding *finding, const struct tier_times *times);

void jvm_times_free(jvm_times *jvms);
