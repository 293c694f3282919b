/* Imports a jitdump, and puts its times on the samples' clock. */
#include "base/clock.h"
#include "base/text.h"
#include "formats/jitdump_reader.h"
#include "import/common/code_file.h"
#include "import/common/importer.h"

/* A JVM's agent reports code late. */
#define LATENESS (5 * SECOND)
#define CLOCK_TOLERANCE (60 * SECOND)

enum clock_fit { FIT_UNDECIDED, FIT_SAME, FIT_CYCLES, FIT_BY_MAPPING, FIT_ASSUMED, FIT_NONE };

struct jitdump_import {
    struct code_file file;
    struct input *input; /* This is `file.input`, which cannot be read on through that constant pointer. */
    uint64_t consumed;   /* This many bytes of the input are used up. */
    struct jitdump_reader reader;
    enum clock_fit fit;
    uint64_t shift; /* Adding this puts a time on the samples' clock. */
};

static bool recognises(const struct file_head *head)
{
    return file_head_starts_with(head, "DTiJ") || file_head_starts_with(head, "JiTD");
}

/*
 * Without -k mono, perf has a clock of its own. A runtime maps its jitdump as it writes the header, and perf records
 * when, which ties the two together. Some headers have another clock again, and then the first load is the next best.
 */
static void fit_clock(struct jitdump_import *state, uint64_t first_load)
{
    const struct import *import = state->file.import;
    uint64_t mapped_at = state->file.process->jitdump_mapped_at, created = state->reader.dump.created;
    if (state->reader.dump.counts_cycles) {
        state->fit = import->cycle_clock.multiplier ? FIT_CYCLES : FIT_NONE;
    } else if (!import->last_time || !first_load) {
        state->fit = FIT_NONE;
    } else if (import->clock_is_monotonic && first_load < saturating_add(import->last_time, CLOCK_TOLERANCE) &&
               saturating_add(first_load, CLOCK_TOLERANCE) > mapped_at) {
        state->fit = FIT_SAME;
    } else if (mapped_at) {
        state->fit = FIT_BY_MAPPING;
        state->shift = mapped_at - (first_load - created < CLOCK_TOLERANCE ? created : first_load);
    } else {
        state->fit = first_load < saturating_add(import->last_time, CLOCK_TOLERANCE) ? FIT_ASSUMED : FIT_NONE;
    }
}

static uint64_t time_of(const struct jitdump_import *state, uint64_t time)
{
    if (state->fit != FIT_CYCLES)
        return time + state->shift;
    struct cycle_clock clock = state->file.import->cycle_clock;
    return clock.zero + (uint64_t)((unsigned __int128)time * clock.multiplier >> clock.shift % 64);
}

static struct error *add_load(struct jitdump_import *state, struct code_load *load)
{
    struct import *import = state->file.import;
    if (state->fit == FIT_UNDECIDED) {
        TRY(import_set_architecture(import, jitdump_architecture(&state->reader.dump)));
        code_file_bind(&state->file, state->reader.dump.pid);
        fit_clock(state, load->code.time);
    }
    load->code.time = MAX(time_of(state, load->code.time), state->file.process->began);
    load->code.lateness = state->fit == FIT_ASSUMED ? UINT64_MAX : LATENESS;
    enum code_timing timing = state->fit == FIT_ASSUMED ? TIMING_DOUBTFUL : TIMING_EXACT;
    code_file_add(&state->file, load, state->fit == FIT_NONE ? TIMING_NONE : timing);
    return NULL;
}

static struct error *add_move(struct jitdump_import *state, const struct jitdump_entry *entry)
{
    struct imported_process *process = state->file.process;
    const struct imported_code *moved = process ? range_map_at(&process->code_by_address, entry->move.from) : NULL;
    if (!moved || moved->address != entry->move.from || entry->move.to + moved->size < entry->move.to)
        return NULL;
    range_map_clear(&process->code_by_address, moved->address, moved->address + moved->size);
    if (state->fit != FIT_NONE)
        writer_add(state->file.import->writer,
                   &(struct record){.type = RECORD_UNLOAD,
                                    .unload = {.code = moved->id, .time = time_of(state, entry->time)}});
    return add_load(state, &(struct code_load){.code = {.name = moved->name,
                                                        .producer_name = code_producer_name(PRODUCER_JIT),
                                                        .address = entry->move.to,
                                                        .size = moved->size,
                                                        .time = entry->time}});
}

static struct bytes bytes_at(void *context, uint64_t offset, size_t size)
{
    struct jitdump_import *state = context;
    input_consume(state->input, offset - state->consumed);
    state->consumed = offset;
    return input_peek(state->input, size);
}

static void explain_damage(const struct jitdump_import *state)
{
    import_diagnose(state->file.import, DIAGNOSTIC_DAMAGED,
                    "%s is damaged at byte %s: %s. hotasm used the %s piece%s of code before that, and any that "
                    "are intact after it. Check that its disk had room, and that no forked child wrote to it too.",
                    state->input->name, text_count(state->reader.entry_offset).text, state->reader.dump.problem,
                    text_count(state->file.count).text, plural(state->file.count));
}

static void explain_torn_end(const struct jitdump_import *state)
{
    import_diagnose(state->file.import, DIAGNOSTIC_TRUNCATED,
                    "%s ends in the middle of a record, at byte %s. hotasm used the %s piece%s of code before "
                    "that. Runtimes buffer this file, so let the program exit by itself.",
                    state->input->name, text_count(state->reader.entry_offset).text, text_count(state->file.count).text,
                    plural(state->file.count));
}

static struct error *read_records(struct jitdump_import *state)
{
    const struct jitdump_input input = {.bytes_at = bytes_at, .context = state};
    for (;;) {
        struct jitdump_entry entry;
        enum jitdump_status status = jitdump_reader_next(&state->reader, &input, &entry);
        if (!state->reader.dump.has_header)
            return error_new("it is a jitdump, but %s", status == JITDUMP_CORRUPT ? state->reader.dump.problem
                                                                                  : "it is cut off inside its header");
        if (status == JITDUMP_INCOMPLETE)
            explain_torn_end(state);
        if (status == JITDUMP_INCOMPLETE || status == JITDUMP_END)
            return NULL;
        if (status == JITDUMP_CORRUPT)
            explain_damage(state);
        else if (entry.kind == JITDUMP_LOAD)
            TRY(add_load(state, &entry.load));
        else if (entry.kind == JITDUMP_MOVE)
            TRY(add_move(state, &entry));
    }
}

/* Times matter only where one address held different code. */
static void explain_clock(const struct jitdump_import *state)
{
    static const char *const remedies[] = {
        [FIT_BY_MAPPING] = "hotasm lined the two up by when the file was mapped, which may be milliseconds off",
        [FIT_ASSUMED] = "hotasm took the two for the same",
        [FIT_NONE] = "the last code at each address got its samples",
    };
    struct import *import = state->file.import;
    if (state->file.has_reused_addresses && remedies[state->fit] && writer_sample_count(import->writer))
        import_diagnose(import, DIAGNOSTIC_CLOCK_MISMATCH,
                        "%s reuses addresses, and the samples are not known to be on its clock, so %s. Record with "
                        "perf record -k mono, and import the perf.data.",
                        state->file.input->name, remedies[state->fit]);
}

static struct error *read_jitdump(struct import *import, struct input *input)
{
    struct jitdump_import state = {
        .file = {.import = import,
                 .input = input,
                 .missing = "its jitdump has no bytes for it, as for code that has been moved"},
        .input = input};
    struct error *error = read_records(&state);
    explain_clock(&state);
    code_file_finish(&state.file);
    jitdump_reader_free(&state.reader);
    return error;
}

const struct importer jitdump_importer = {
    .name = "a jitdump", .stage = STAGE_TIMED_CODE, .is_binary = true, .recognises = recognises, .read = read_jitdump};
