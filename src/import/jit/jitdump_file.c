/* Imports a jitdump, and puts its times on the samples' clock. */
#include "base/clock.h"
#include "base/text.h"
#include "formats/jitdump.h"
#include "import/common/code_file.h"
#include "import/common/importer.h"

/* A JVM's agent reports code late. */
#define LATENESS (5 * SECOND)
#define CLOCK_TOLERANCE (60 * SECOND)

enum { READ_SIZE = 64 << 10 };

enum clock_fit { FIT_UNDECIDED, FIT_SAME, FIT_CYCLES, FIT_BY_MAPPING, FIT_ASSUMED, FIT_NONE };

struct reading {
    struct code_file file;
    struct jitdump dump;
    enum clock_fit fit;
    uint64_t shift, offset;
    bool has_damage;
};

static bool recognises(const struct file_head *head)
{
    return file_head_starts_with(head, "DTiJ") || file_head_starts_with(head, "JiTD");
}

/*
 * Without -k mono, perf has a clock of its own. A runtime maps its jitdump as it writes the header, and perf notes
 * when, which ties the two together. Some headers have another clock again, and then the first load is the next best.
 */
static void fit_clock(struct reading *reading, uint64_t first_load)
{
    const struct import *import = reading->file.import;
    uint64_t mapped_at = reading->file.process->jitdump_mapped_at, created = reading->dump.created;
    if (reading->dump.counts_cycles) {
        reading->fit = import->cycle_clock.multiplier ? FIT_CYCLES : FIT_NONE;
    } else if (!import->last_time || !first_load) {
        reading->fit = FIT_NONE;
    } else if (import->clock_is_monotonic && first_load < saturating_add(import->last_time, CLOCK_TOLERANCE) &&
               saturating_add(first_load, CLOCK_TOLERANCE) > mapped_at) {
        reading->fit = FIT_SAME;
    } else if (mapped_at) {
        reading->fit = FIT_BY_MAPPING;
        reading->shift = mapped_at - (first_load - created < CLOCK_TOLERANCE ? created : first_load);
    } else {
        reading->fit = first_load < saturating_add(import->last_time, CLOCK_TOLERANCE) ? FIT_ASSUMED : FIT_NONE;
    }
}

static uint64_t time_of(const struct reading *reading, uint64_t time)
{
    if (reading->fit != FIT_CYCLES)
        return time + reading->shift;
    struct cycle_clock clock = reading->file.import->cycle_clock;
    return clock.zero + (uint64_t)((unsigned __int128)time * clock.multiplier >> clock.shift % 64);
}

static struct error *add_load(struct reading *reading, struct code_load *load)
{
    struct import *import = reading->file.import;
    if (reading->fit == FIT_UNDECIDED) {
        TRY(import_set_architecture(import, jitdump_architecture(&reading->dump)));
        code_file_bind(&reading->file, reading->dump.pid);
        fit_clock(reading, load->code.time);
    }
    load->code.time = MAX(time_of(reading, load->code.time), reading->file.process->began);
    load->code.lateness = reading->fit == FIT_ASSUMED ? UINT64_MAX : LATENESS;
    enum code_timing timing = reading->fit == FIT_ASSUMED ? TIMING_DOUBTFUL : TIMING_EXACT;
    code_file_add(&reading->file, load, reading->fit == FIT_NONE ? TIMING_NONE : timing);
    return NULL;
}

static struct error *add_move(struct reading *reading, const struct jitdump_entry *entry)
{
    struct imported_process *process = reading->file.process;
    const struct described *moved = process ? range_map_at(&process->described, entry->move.from) : NULL;
    if (!moved || moved->address != entry->move.from || entry->move.to + moved->size < entry->move.to)
        return NULL;
    range_map_clear(&process->described, moved->address, moved->address + moved->size);
    if (reading->fit != FIT_NONE)
        writer_add(reading->file.import->writer,
                   &(struct record){RECORD_UNLOAD, .unload = {moved->id, time_of(reading, entry->time)}});
    return add_load(reading, &(struct code_load){{.name = moved->name,
                                                  .source = "jit",
                                                  .address = entry->move.to,
                                                  .size = moved->size,
                                                  .time = entry->time}});
}

static void advance(struct reading *reading, struct input *input, size_t size)
{
    reading->offset += size;
    input_consume(input, size);
}

static void skip_damage(struct reading *reading, struct input *input)
{
    if (!reading->has_damage)
        import_diagnose(reading->file.import, "damaged",
                        "%s is damaged at byte %s: %s. hotasm used the %s piece%s of code before that, and any that "
                        "are intact after it. Check that its disk had room, and that no forked child wrote to it too.",
                        input->name, text_count(reading->offset).text, reading->dump.problem,
                        text_count(reading->file.count).text, plural(reading->file.count));
    reading->has_damage = true;
    advance(reading, input, 1);
    for (bool is_found = false; !is_found;) {
        size_t skip;
        struct bytes rest = input_peek(input, READ_SIZE);
        is_found = jitdump_find_load(&reading->dump, rest, &skip);
        advance(reading, input, is_found || skip ? skip : rest.size);
        is_found |= !rest.size;
    }
}

static struct error *read_records(struct reading *reading, struct input *input)
{
    for (size_t wanted = READ_SIZE;;) {
        struct bytes rest = input_peek(input, wanted);
        struct jitdump_entry entry;
        enum jitdump_status status = jitdump_parse(&reading->dump, rest, &entry);
        if (status == JITDUMP_INCOMPLETE && rest.size >= wanted) {
            wanted = 2 * rest.size;
            continue;
        }
        wanted = READ_SIZE;
        if (!reading->dump.has_header)
            return error_new("it is a jitdump, but %s",
                             status == JITDUMP_CORRUPT ? reading->dump.problem : "it is cut off inside its header");
        if (status == JITDUMP_INCOMPLETE)
            import_diagnose(reading->file.import, "truncated",
                            "%s ends in the middle of a record, at byte %s. hotasm used the %s piece%s of code before "
                            "that. Runtimes buffer this file, so let the program exit by itself.",
                            input->name, text_count(reading->offset).text, text_count(reading->file.count).text,
                            plural(reading->file.count));
        if (status == JITDUMP_INCOMPLETE || status == JITDUMP_END)
            return NULL;
        if (status == JITDUMP_CORRUPT) {
            skip_damage(reading, input);
            continue;
        }
        if (entry.kind == JITDUMP_LOAD)
            TRY(add_load(reading, &entry.load));
        if (entry.kind == JITDUMP_MOVE)
            TRY(add_move(reading, &entry));
        advance(reading, input, entry.size);
    }
}

/* Times matter only where one address held different code. */
static void explain_clock(const struct reading *reading)
{
    static const char *const remedies[] = {
        [FIT_BY_MAPPING] = "hotasm lined the two up by when the file was mapped, which may be milliseconds off",
        [FIT_ASSUMED] = "hotasm took the two for the same",
        [FIT_NONE] = "the last code at each address got its samples",
    };
    struct import *import = reading->file.import;
    if (reading->file.has_reused_addresses && remedies[reading->fit] && writer_sample_count(import->writer))
        import_diagnose(import, "clock-mismatch",
                        "%s reuses addresses, and the samples are not known to be on its clock, so %s. Record with "
                        "perf record -k mono, and import the perf.data.",
                        reading->file.input->name, remedies[reading->fit]);
}

static struct error *read_jitdump(struct import *import, struct input *input)
{
    struct reading reading = {{import, input, "its jitdump has no bytes for it, as for code that has been moved"}};
    struct error *error = read_records(&reading, input);
    explain_clock(&reading);
    code_file_finish(&reading.file);
    jitdump_free(&reading.dump);
    return error;
}

const struct importer jitdump_importer = {"a jitdump", STAGE_TIMED_CODE, true, recognises, read_jitdump};
