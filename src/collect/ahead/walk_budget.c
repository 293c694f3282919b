#include "collect/ahead/walk_budget.h"

#include "base/clock.h"

/* Waking for snapshots costs about as much again. The second share holds however many threads are busy. */
#define SHARE_OF_CPU_TIME 0.0055
#define SHARE_OF_A_CORE 0.1
#define SHARE_OF_RECORDING 0.14
#define COMPRESSED_SHARE 0.45
#define SAVINGS_LIMIT ((int64_t)(30 * MILLISECOND))
#define PRICE_OF_MEDIUM ((int64_t)(3 * MILLISECOND))
#define PRICE_OF_LONG ((int64_t)(12 * MILLISECOND))
#define PAUSE_IN_KNOWN_CODE (200 * MILLISECOND)
#define PAUSE_IN_DEBT (500 * MILLISECOND)
#define FIRST_PAUSE_OF_LONG (400 * MILLISECOND)

enum {
    CELL = 1024,
    KNOWN_AFTER = 12,
    MEDIUM_EVERY = 4,
    FIRST_LONG_AFTER = 5,
    PLACE_LIMIT = 1 << 16,
    SIZE_ALLOWANCE = 1500
};
enum { DOUBLINGS_LIMIT = 5 };
enum place_fact { WALK_COUNT, WALKED_AT, SKIPPED };

static const struct walk_plan short_walk = {.instructions = 12000, .chunks = 1024, .time_limit = 2 * MILLISECOND},
                              medium_walk = {.instructions = 200000, .chunks = 2048, .time_limit = 5 * MILLISECOND},
                              long_walk = {.instructions = 2400000, .chunks = 10000, .time_limit = 60 * MILLISECOND};

void walk_budget_earn(struct walk_budget *budget, uint64_t cpu_time, uint64_t elapsed)
{
    double earned = MIN(SHARE_OF_CPU_TIME * (double)cpu_time, SHARE_OF_A_CORE * (double)elapsed);
    budget->time_left = MIN(budget->time_left + (int64_t)earned, SAVINGS_LIMIT);
}

bool walk_budget_has_time(const struct walk_budget *budget, uint64_t now)
{
    return budget->time_left > 0 || now > budget->walked_at + PAUSE_IN_DEBT;
}

static bool can_afford(const struct walk_budget *budget, struct walk_occasion occasion)
{
    double others = (double)saturating_subtract(occasion.recording_size, budget->size_spent);
    return (double)budget->size_spent < SIZE_ALLOWANCE + SHARE_OF_RECORDING * others &&
           walk_budget_has_time(budget, occasion.start->time);
}

/* Only a long walk sees a long operation whole, and a run may be short. So an era's first is taken on credit. */
static struct walk_plan choose_length(struct walk_budget *budget, struct walk_occasion occasion, uint64_t walks)
{
    uint64_t time = occasion.start->time, pause = FIRST_PAUSE_OF_LONG << MIN(budget->long_walks, DOUBLINGS_LIMIT);
    bool is_due = walks >= FIRST_LONG_AFTER && (!budget->long_walks || time > budget->long_walk_at + pause);
    int64_t price = !occasion.needs_counter ? PRICE_OF_LONG : budget->long_walks ? 0 : -PRICE_OF_MEDIUM;
    if (is_due && budget->time_left >= price) {
        budget->long_walks++;
        budget->long_walk_at = time;
        return long_walk;
    }
    bool wants_medium =
        walks % MEDIUM_EVERY == 2 && (budget->time_left >= PRICE_OF_MEDIUM || (occasion.needs_counter && walks == 2));
    return wants_medium ? medium_walk : short_walk;
}

struct walk_plan walk_budget_plan(struct walk_budget *budget, struct walk_occasion occasion)
{
    const struct sample *start = occasion.start;
    struct map *places = &budget->places;
    if (places->count > PLACE_LIMIT)
        map_free(places);
    uint64_t cell = start->address / CELL, thread = (uint64_t)start->tid << 2;
    uint64_t walks = map_get(places, cell, thread | WALK_COUNT), skipped = map_get(places, cell, thread | SKIPPED);
    if (!can_afford(budget, occasion))
        return (struct walk_plan){0};
    if (walks >= KNOWN_AFTER && start->time < map_get(places, cell, thread | WALKED_AT) + PAUSE_IN_KNOWN_CODE) {
        map_set(places, cell, thread | SKIPPED, skipped + 1);
        return (struct walk_plan){0};
    }
    map_set(places, cell, thread | WALK_COUNT, walks + 1);
    map_set(places, cell, thread | WALKED_AT, budget->walked_at = start->time);
    map_set(places, cell, thread | SKIPPED, 0);
    uint64_t walks_of_thread = map_get(places, 0, thread | WALK_COUNT);
    map_set(places, 0, thread | WALK_COUNT, walks_of_thread + 1);
    struct walk_plan plan = choose_length(budget, occasion, occasion.needs_counter ? walks_of_thread : walks);
    plan.skipped = skipped;
    return plan;
}

void walk_budget_spend(struct walk_budget *budget, uint64_t cpu_time, uint64_t size)
{
    budget->time_left -= (int64_t)cpu_time;
    budget->size_spent += (uint64_t)(COMPRESSED_SHARE * (double)size);
}

void walk_budget_start_era(struct walk_budget *budget)
{
    map_free(&budget->places);
    budget->long_walks = 0;
    budget->era++;
}
