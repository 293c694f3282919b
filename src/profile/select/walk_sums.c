#include "profile/select/walk_sums.h"

enum { TARGET_LIMIT = 256, SHARING_LIMIT = 16 };
enum sums_kind { SUMS_OF_SITE, SUMS_OF_RUN, SUMS_OF_PATH };

struct walk_summing {
    const struct selected_walks *walks;
    struct code_builder *codes;
    struct address_spaces *spaces;
    struct map *found;
    struct selected_walk walk;
    double weight;
};

/* The code is NULL unless the recording has the instructions in all these bytes. */
static struct code_offset locate(const struct walk_summing *summing, uint64_t address, uint64_t size)
{
    const struct walk_record *walk = summing->walk.record;
    struct sample there = {
        .time = walk->time, .address = address, .pid = (uint32_t)walk->pid, .tid = (uint32_t)walk->tid};
    struct address_owner owner = address_spaces_find(summing->spaces, &there);
    if (!owner.code || owner.is_guess || !size || size > owner.code->record.size - owner.offset)
        return (struct code_offset){0};
    return code_for_owner(summing->codes, &owner, there.pid);
}

static uint64_t key_of(const struct code *code, enum sums_kind kind)
{
    return code->number * 4 + kind;
}

static struct site_sums *site_at(const struct walk_summing *summing, uint64_t address)
{
    struct code_offset at = locate(summing, address, 1);
    struct site_sums *site = at.code ? map_get_pointer(summing->found, key_of(at.code, SUMS_OF_SITE), at.offset) : NULL;
    if (at.code && !site) {
        site = arena_copy(&summing->walks->profile->arena, &(struct site_sums){.offset = at.offset}, sizeof *site);
        map_set_pointer(summing->found, key_of(at.code, SUMS_OF_SITE), at.offset, site);
        vector_push(&at.code->observed.sites, site);
    }
    return site;
}

static void add_run(const struct walk_summing *summing, const struct observed_run *row)
{
    struct code_offset at = locate(summing, row->address, row->size);
    if (!at.code)
        return;
    struct observed_code *observed = &at.code->observed;
    uint64_t bounds = (uint64_t)at.offset << 32 | row->size,
             number = map_get(summing->found, key_of(at.code, SUMS_OF_RUN), bounds);
    if (!number) {
        vector_push(&observed->runs, {.start = at.offset, .end = at.offset + (uint32_t)row->size});
        map_set(summing->found, key_of(at.code, SUMS_OF_RUN), bounds, number = observed->runs.count);
    }
    struct run_sums *run = &observed->runs.items[number - 1];
    run->count += row->count;
    run->weighted += summing->weight * (double)row->count;
    run->in_all += summing->walk.scale * (double)row->count;
}

static void add_path(const struct walk_summing *summing, const struct observed_run *rows, size_t count)
{
    AUTO_FREE struct run_sums *runs = memory_zeroed(count, sizeof *runs);
    struct code *code = locate(summing, rows->address, rows->size).code;
    for (size_t i = 0; i < count; i++) {
        struct code_offset at = locate(summing, rows[i].address, rows[i].size);
        if (!code || at.code != code)
            return;
        runs[i].start = at.offset;
        runs[i].end = at.offset + (uint32_t)rows[i].size;
    }
    uint64_t hash = hash_bytes(runs, count * sizeof *runs),
             number = map_get(summing->found, key_of(code, SUMS_OF_PATH), hash);
    if (!number) {
        vector_push(
            &code->observed.paths,
            {.runs = arena_copy(&summing->walks->profile->arena, runs, count * sizeof *runs), .run_count = count});
        map_set(summing->found, key_of(code, SUMS_OF_PATH), hash, number = code->observed.paths.count);
    }
    code->observed.paths.items[number - 1].weighted += summing->weight * (double)rows->count;
}

static void add_branch(const struct walk_summing *summing, const struct observed_branch *row)
{
    struct site_sums *site = site_at(summing, row->address);
    const struct walk_record *walk = summing->walk.record;
    if (!site || row->taken > row->count || row->missed > row->judged)
        return;
    site->outcomes += site->latest_outcomes = row->count;
    site->taken += row->taken;
    site->judged += row->judged;
    site->weighted_outcomes += summing->weight * (double)row->count;
    site->doubtful += row->is_doubtful ? summing->weight * (double)row->count : 0;
    if (walk->stop != WALK_GOES_ON && walk->stop != WALK_READ_LIMIT && walk->instructions < SHORT_WALK) {
        site->cut_walks++;
        site->in_cut_walks += (double)row->count;
    }
    walk_ratio_add_whole(&site->taken_share, walk, (double)row->count);
    walk_ratio_add_part(&site->taken_share, walk, (double)row->taken, (double)row->count);
    if (!row->judged)
        return;
    walk_ratio_add_whole(&site->missed_share, walk, (double)row->judged);
    walk_ratio_add_part(&site->missed_share, walk, (double)row->missed, (double)row->judged);
}

static void add_target(const struct walk_summing *summing, const struct observed_target *row)
{
    struct site_sums *site = site_at(summing, row->address);
    const struct loaded_recording *recording = summing->walks->recording;
    struct target_sums wanted = {.name = loaded_recording_name(recording, row->name),
                                 .receiver = loaded_recording_name(recording, row->receiver),
                                 .distance = row->distance};
    if (!site || row->count > site->latest_outcomes)
        return;
    size_t at = 0;
    while (at < site->targets.count &&
           (site->targets.items[at].name != wanted.name || site->targets.items[at].receiver != wanted.receiver ||
            site->targets.items[at].distance != wanted.distance))
        at++;
    if (at == site->targets.count && at < TARGET_LIMIT)
        vector_push(&site->targets, wanted);
    if (at < site->targets.count)
        walk_ratio_add_part(&site->targets.items[at].share, summing->walk.record, (double)row->count,
                            (double)site->latest_outcomes);
}

/* The latest estimate has seen the most walks, but may be of a moment with little data. The widest may be a fluke. */
static void add_footprint(struct access_sums *sums, uint64_t footprint)
{
    uint64_t *widest = sums->widest_footprints;
    widest[1] = MAX(widest[1], MIN(widest[0], footprint));
    widest[0] = MAX(widest[0], footprint);
    sums->footprint = footprint ? MAX(footprint, widest[1]) : sums->footprint;
}

/* Accesses are counted in a walk's first slice only, so they need no weight. */
static void add_access(const struct walk_summing *summing, const struct observed_access *row)
{
    struct site_sums *site = site_at(summing, row->address);
    if (!site || !row->count ||
        MAX(MAX(row->regular, row->new_lines), MAX(row->after_load, row->chained)) >= row->count)
        return;
    struct access_sums *sums = &site->accesses;
    sums->count += row->count;
    sums->walks++;
    sums->steps += (double)(row->count - 1);
    sums->new_lines += (double)row->new_lines;
    sums->near_lines += (double)MIN(row->near_lines, row->new_lines);
    sums->after_load += (double)row->after_load;
    sums->chained += (double)row->chained;
    add_footprint(sums, row->footprint);
    struct stride_sums *slot = sums->strides;
    for (struct stride_sums *other = sums->strides;
         other < sums->strides + STRIDE_CANDIDATES && slot->stride != row->stride; other++)
        slot = other->stride == row->stride || other->steps < slot->steps ? other : slot;
    if (row->regular)
        *slot = (struct stride_sums){.stride = row->stride,
                                     .steps = (slot->stride == row->stride ? slot->steps : 0) + (double)row->regular};
}

static void add_sharing(const struct walk_summing *summing, const struct observed_sharing *row)
{
    struct site_sums *site = site_at(summing, row->address);
    struct code_offset other = locate(summing, row->other_address, 1);
    if (!site)
        return;
    vector_each (known, &site->sharings)
        if (known->tid == summing->walk.record->tid && known->other_tid == row->other_tid &&
            known->written_bytes == row->written_bytes && known->other_written_bytes == row->other_written_bytes) {
            known->count++;
            known->read_bytes |= row->read_bytes;
            known->other_read_bytes |= row->other_read_bytes;
            return;
        }
    if (site->sharings.count < SHARING_LIMIT)
        vector_push(&site->sharings, {.tid = summing->walk.record->tid,
                                      .other_tid = row->other_tid,
                                      .count = 1,
                                      .read_bytes = row->read_bytes,
                                      .written_bytes = row->written_bytes,
                                      .other_read_bytes = row->other_read_bytes,
                                      .other_written_bytes = row->other_written_bytes,
                                      .other_code = other.code,
                                      .other_offset = other.offset});
}

static void add_tables(const struct walk_summing *summing, const struct observations *tables)
{
    vector_each (row, &tables->runs)
        add_run(summing, row);
    vector_each (row, &tables->branches)
        add_branch(summing, row);
    vector_each (row, &tables->targets)
        add_target(summing, row);
    vector_each (row, &tables->accesses)
        add_access(summing, row);
    vector_each (row, &tables->sharings)
        add_sharing(summing, row);
    for (size_t first = 0, end = 1; first < tables->paths.count; first = end++) {
        while (end < tables->paths.count && !tables->paths.items[end].count)
            end++;
        add_path(summing, &tables->paths.items[first], end - first);
    }
    struct site_sums *counter = summing->walk.counter ? site_at(summing, summing->walk.counter) : NULL;
    if (counter && summing->walk.scale > 0) {
        summing->walks->profile->look_ahead.counter_count += !counter->is_counter;
        counter->is_counter = true;
    }
}

static void count_walk(struct look_ahead_sums *sums, const struct walk_record *walk)
{
    bool has_derailed = walk->stop >= WALK_STOP_COUNT || walk_has_derailed((enum walk_stop)walk->stop);
    sums->walks++;
    sums->instructions += walk->instructions;
    sums->guesses += walk->guesses;
    sums->unread += walk->stop == WALK_UNREADABLE && !walk->instructions;
    if (!has_derailed && (walk->instructions >= FAR_ENOUGH || walk->stop == WALK_SYSTEM_CALL))
        sums->reached++;
    else
        sums->stops[MIN(walk->stop, WALK_STRAYED)]++;
}

void walk_sums_add(const struct selected_walks *walks, struct code_builder *codes, struct address_spaces *spaces,
                   struct map *found)
{
    walks->profile->look_ahead.cpu_time += walks->recording->look_ahead_time;
    vector_each (walk, &walks->all) {
        count_walk(&walks->profile->look_ahead, walk->record);
        add_tables(&(struct walk_summing){.walks = walks,
                                          .codes = codes,
                                          .spaces = spaces,
                                          .found = found,
                                          .walk = *walk,
                                          .weight = walk_weight(walk->record->instructions)},
                   &walk->tables);
    }
}

static int by_offset(const void *left, const void *right)
{
    ORDER_BY((*(struct site_sums *const *)left)->offset, (*(struct site_sums *const *)right)->offset);
    return 0;
}

void walk_sums_sort(struct profile *profile)
{
    vector_each (code, &profile->codes)
        vector_sort(&(*code)->observed.sites, by_offset);
}
