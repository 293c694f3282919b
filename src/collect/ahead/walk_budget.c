#include "collect/ahead/walk_budget.h"

#include "base/clock.h"
#include "recording/observations.h"

/* The second share holds however many threads are busy. */
#define SHARE_OF_CPU_TIME 0.007
#define SHARE_OF_A_CORE 0.1
#define SHARE_OF_RECORDING 0.12
#define COMPRESSED_SHARE 0.45
/* A run may be short, so each account may be overdrawn by a little. */
#define SHORT_OVERDRAFT ((int64_t)(4 * MILLISECOND))
#define SHORT_OVERDRAFT_IN_WINDOW ((int64_t)(10 * MILLISECOND))
/* Hot code may borrow this much more until it is known, whatever has been spent on the code that ran before it. */
#define CREDIT_OF_HOT_CODE (32 * MILLISECOND)
#define MEMORY_OF_NEED (300 * MILLISECOND)
#define LONGER_OVERDRAFT ((int64_t)(16 * MILLISECOND))
#define SHORT_SAVINGS ((int64_t)(5 * MILLISECOND))
#define LONGER_SAVINGS ((int64_t)(40 * MILLISECOND))
#define TIME_OF_AN_INSTRUCTION 15
#define PAUSE_IN_KNOWN_CODE (200 * MILLISECOND)
#define FIRST_PAUSE_OF_SEARCHES (400 * MILLISECOND)

enum { CELL = 1024, KNOWN_AFTER = 12, PLACE_LIMIT = 1 << 16, SIZE_ALLOWANCE = 1000, SIZE_CREDIT_OF_HOT_CODE = 4000 };
enum { FULL_HEAT = 64 };
enum { LONGER_EVERY = 4, FIRST_SEARCH_AFTER = 4, DOUBLINGS_LIMIT = 5, SHORT_STEP = 1000, FEW_STEPS = 60000 };
enum place_fact { WALK_COUNT, WALKED_AT, SKIPPED };

static const struct walk_plan short_walk = {
    .instructions = SHORT_WALK, .first_reads = 160, .time_limit = 2 * MILLISECOND};
static const struct walk_plan medium_walk = {
    .instructions = 120000, .first_reads = 160, .time_limit = 4 * MILLISECOND, .account = FOR_LONGER_WALKS};
static const struct walk_plan long_walk = {
    .instructions = 2400000, .first_reads = 700, .time_limit = 200 * MILLISECOND, .account = FOR_LONGER_WALKS};

/* What one account cannot hold goes to the other. */
void walk_budget_earn(struct walk_budget *budget, uint64_t cpu_time, uint64_t elapsed)
{
    int64_t earned = (int64_t)MIN(SHARE_OF_CPU_TIME * (double)cpu_time, SHARE_OF_A_CORE * (double)elapsed),
            *left = budget->time_left;
    int64_t for_short = MAX(earned * 2 / 3, earned - (LONGER_SAVINGS - left[FOR_LONGER_WALKS]));
    for_short = MIN(for_short, SHORT_SAVINGS - left[FOR_SHORT_WALKS]);
    left[FOR_SHORT_WALKS] += for_short;
    left[FOR_LONGER_WALKS] = MIN(left[FOR_LONGER_WALKS] + earned - for_short, LONGER_SAVINGS);
}

static bool has_time(const struct walk_budget *budget, bool is_in_window, double need)
{
    int64_t overdraft = is_in_window ? SHORT_OVERDRAFT_IN_WINDOW : SHORT_OVERDRAFT;
    return budget->time_left[FOR_SHORT_WALKS] > -overdraft - (int64_t)(need * (double)CREDIT_OF_HOT_CODE);
}

bool walk_budget_has_time(const struct walk_budget *budget, bool is_in_window)
{
    return has_time(budget, is_in_window, budget->recent_need);
}

static bool can_afford(const struct walk_budget *budget, struct walk_occasion occasion, double need)
{
    double others = (double)saturating_subtract(occasion.recording_size, budget->size_spent);
    double allowed = (double)SIZE_ALLOWANCE + need * (double)SIZE_CREDIT_OF_HOT_CODE + SHARE_OF_RECORDING * others;
    return (double)budget->size_spent < allowed && has_time(budget, occasion.is_in_window, need);
}

/* Returns 1 for hot code that has not been walked, and less the cooler or the better known it is. */
static double need_of(struct walk_budget *budget, struct walk_occasion occasion, uint64_t walks)
{
    double need = (double)(MIN(occasion.heat, FULL_HEAT) * saturating_subtract(KNOWN_AFTER, walks)) /
                  (double)(FULL_HEAT * KNOWN_AFTER);
    if (need >= budget->recent_need || occasion.start->time > budget->needed_at + MEMORY_OF_NEED) {
        budget->recent_need = need;
        budget->needed_at = occasion.start->time;
    }
    return need;
}

/* Only a long walk sees a long operation whole. The first is taken on credit, and the pauses after it double. */
static bool may_search(struct walk_budget *budget, struct walk_occasion occasion, uint64_t walks)
{
    uint64_t pause = FIRST_PAUSE_OF_SEARCHES << MIN(budget->searches, DOUBLINGS_LIMIT);
    int64_t left = budget->time_left[FOR_LONGER_WALKS];
    if (walks < FIRST_SEARCH_AFTER || (budget->searches && occasion.start->time < budget->searched_at + pause))
        return false;
    return left >= (!occasion.is_in_window ? LONGER_SAVINGS / 2 : budget->searches ? 0 : -LONGER_SAVINGS);
}

static struct walk_plan choose_length(struct walk_budget *budget, struct walk_occasion occasion, uint64_t walks)
{
    struct walk_plan plan = medium_walk;
    if (!occasion.step_length && may_search(budget, occasion, walks)) {
        budget->searches++;
        budget->searched_at = occasion.start->time;
        plan = long_walk;
        plan.seeks_counter = true;
        return plan;
    }
    if (occasion.step_length >= SHORT_STEP) {
        plan = long_walk;
        plan.instructions = MIN(3 * occasion.step_length + FEW_STEPS, long_walk.instructions);
        plan.takes_whole_steps = true;
    }
    int64_t price = (int64_t)plan.instructions / 2 * TIME_OF_AN_INSTRUCTION;
    bool is_urgent =
        occasion.is_in_window && (!occasion.step_length || plan.takes_whole_steps) && walks < 4 * (uint64_t)KNOWN_AFTER;
    return walks % LONGER_EVERY == 2 &&
                   budget->time_left[FOR_LONGER_WALKS] >= price - (is_urgent ? LONGER_OVERDRAFT : 0)
               ? plan
               : short_walk;
}

struct walk_plan walk_budget_plan(struct walk_budget *budget, struct walk_occasion occasion)
{
    const struct sample *start = occasion.start;
    struct map *places = &budget->places;
    if (places->count > PLACE_LIMIT)
        map_free(places);
    uint64_t cell = start->address / CELL, thread = (uint64_t)start->tid << 2;
    uint64_t walks = map_get(places, cell, thread | WALK_COUNT), skipped = map_get(places, cell, thread | SKIPPED);
    double need = need_of(budget, occasion, walks);
    if (!occasion.may_walk || !can_afford(budget, occasion, need))
        return (struct walk_plan){0};
    if (walks >= KNOWN_AFTER && start->time < map_get(places, cell, thread | WALKED_AT) + PAUSE_IN_KNOWN_CODE) {
        map_set(places, cell, thread | SKIPPED, skipped + 1);
        return (struct walk_plan){0};
    }
    map_set(places, cell, thread | WALK_COUNT, walks + 1);
    map_set(places, cell, thread | WALKED_AT, start->time);
    map_set(places, cell, thread | SKIPPED, 0);
    uint64_t walks_of_thread = map_get(places, 0, thread | WALK_COUNT);
    map_set(places, 0, thread | WALK_COUNT, walks_of_thread + 1);
    /* Outside windows, only code that keeps being sampled is worth a longer walk. */
    struct walk_plan plan = choose_length(budget, occasion, occasion.is_in_window ? walks_of_thread : walks);
    plan.skipped = skipped;
    return plan;
}

void walk_budget_spend(struct walk_budget *budget, enum walk_account account, uint64_t cpu_time, uint64_t size)
{
    budget->time_left[account] -= (int64_t)cpu_time;
    budget->size_spent += (uint64_t)(COMPRESSED_SHARE * (double)size);
}

void walk_budget_start_era(struct walk_budget *budget)
{
    map_free(&budget->places);
    budget->searches = 0;
    budget->era++;
}
