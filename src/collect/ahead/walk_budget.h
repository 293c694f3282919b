/*
 * Decides which snapshots are walked from, and how far. Walks may take a fixed share of the program's CPU time and of
 * the recording's size. Hot code comes first, and once it has been walked often it is walked only now and then.
 */
#pragma once

#include "base/map.h"
#include "recording/samples.h"

/* Short walks tell the most, so they have an account of time that longer ones cannot empty. */
enum walk_account { FOR_SHORT_WALKS, FOR_LONGER_WALKS, ACCOUNT_COUNT };

/* All zeros is a budget at the start of a run. */
struct walk_budget {
    int64_t time_left[ACCOUNT_COUNT];
    uint64_t size_spent;
    uint64_t searched_at, searches; /* These are of the long walks for a counter since the era began. */
    struct map places;              /* This tells what each thread's walks have done in each cell of code. */
    double recent_need; /* This is the greatest need for a walk that any code has had of late, from 0 to 1. */
    uint64_t needed_at;
    uint32_t era;
};

struct walk_plan {
    uint64_t instructions; /* This is 0 if there is to be no walk. */
    uint64_t time_limit, skipped;
    size_t first_reads;
    enum walk_account account;
    bool seeks_counter, takes_whole_steps;
};

struct walk_occasion {
    const struct sample *start;
    uint64_t recording_size;
    uint64_t step_length; /* This is that of the thread's known counter, in instructions, or 0. */
    uint64_t heat;        /* This is as walked_process_heat gives it. */
    bool is_in_window;
    bool may_walk; /* Else the occasion only tells where walks are needed. */
};

/* The program has used this much more CPU time, over this much time on the clock. */
void walk_budget_earn(struct walk_budget *budget, uint64_t cpu_time, uint64_t elapsed);

bool walk_budget_has_time(const struct walk_budget *budget, bool is_in_window);

struct walk_plan walk_budget_plan(struct walk_budget *budget, struct walk_occasion occasion);

/* `size` is that of the records before they are compressed. */
void walk_budget_spend(struct walk_budget *budget, enum walk_account account, uint64_t cpu_time, uint64_t size);

/* Forgets which code is known, as when a window of another name begins. */
void walk_budget_start_era(struct walk_budget *budget);
