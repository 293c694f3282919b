/* Any bytes, as a method that C2 compiled: each call has one of the JVM's names, and each stretch some bytecode. */
#include "fuzz.h"

#include "analyze/diff/diff_align.h"
#include "analyze/report/report_builder.h"
#include "recording/line_table.h"
#include "recording/references.h"

enum { ADDRESS = 0x100000 };

static void name_target(void *context, uint64_t address)
{
    static const char *const names[] = {"UncommonTrapBlob",
                                        "SafepointBlob",
                                        "_new_instance_Java",
                                        "_new_array_Java",
                                        "ic_miss_stub",
                                        "method_entry_barrier",
                                        "_complete_monitor_locking_Java",
                                        "SharedRuntime::complete_monitor_unlocking_C",
                                        "G1BarrierSetRuntime::write_ref_field_pre_entry",
                                        "ZBarrierSetRuntime::load_barrier_on_oop_field",
                                        "a.B::c"};
    references_add(context, address, names[address / 16 % COUNT_OF(names)]);
}

static void add_lines(struct buffer *encoded, size_t size)
{
    static const char *const bytecodes[][2] = {
        {"getfield", "a.B.next;La/B;"}, {"iaload"},      {"putstatic", "a.B.all;[La/B;"}, {"new", "a.B"},
        {"checkcast", "a.B"},           {"arraylength"}, {"invokevirtual", "a.B::c"},     {"putfield", "x"}};
    AUTO(line_table_free) struct line_table lines = {0};
    vector_push(&lines.methods, {.name = "a.B::c", .signature = "()V", .file = "B.java"});
    for (uint32_t i = 0; i < COUNT_OF(bytecodes); i++)
        vector_push(&lines.frames, {.caller = i % 3 ? i - 1 : NO_FRAME,
                                    .method = 0,
                                    .line = i,
                                    .bci = (int32_t)i,
                                    .bytecode = bytecodes[i][0],
                                    .detail = bytecodes[i][1]});
    for (uint32_t offset = 0; offset < size; offset += 64) {
        line_table_add_range(&lines, offset, (uint32_t)((offset / 64 + size) % COUNT_OF(bytecodes)));
        vector_push(&lines.faults, {.offset = offset + 12, .handler = (uint32_t)size - offset});
    }
    line_table_encode(encoded, &lines);
}

static void check_alignment_with_itself(const struct profile *profile, const struct region *listing)
{
    AUTO(arena_free) struct arena arena = {0};
    struct diff_region region = {.sides = {{.code = listing->code}, {.code = listing->code}}};
    for (int side = 0; side < SIDE_COUNT; side++)
        vector_each (listed, &listing->listing)
            vector_push(&region.sides[side].instructions, listed);
    diff_align(&arena, (const struct profile *[]){profile, profile}, &region);
    REQUIRE(region.is_same && region.rows.count == listing->listing.count);
    vector_free(&region.rows);
    for (int side = 0; side < SIDE_COUNT; side++)
        vector_free(&region.sides[side].instructions);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 2 || size > 2048)
        return 0;
    AUTO(recording_store_free) struct recording_store store = {0};
    AUTO_POINTER(profile_free)
    struct profile *profile = memory_copy(&(struct profile){.store = &store}, sizeof *profile);
    AUTO(buffer_free) struct buffer references = {0};
    AUTO(buffer_free) struct buffer lines = {0};
    AUTO(runtime_free) struct runtime runtime = {0};
    struct bytes bytes = {.data = data + 1, .size = size - 1};
    profile->isa = isa_find(*data & 1 ? "aarch64" : "x86_64");
    profile->isa->scan_references(bytes, ADDRESS, name_target, &references);
    add_lines(&lines, bytes.size);
    static const char fields[] = "\x0cnext\0La/B;\0\x10"
                                 "all\0[La/B;";
    runtime_add_class(&runtime, &store.arena,
                      (struct class_layout_record){.pid = 0,
                                                   .name = "a.B",
                                                   .super = "a.B",
                                                   .fields = {.data = (const uint8_t *)fields, .size = sizeof fields}});
    runtime_add_fact(
        &runtime, &store.arena,
        (struct runtime_fact_record){.pid = 0, .name = "UseCompactObjectHeaders", .value = *data >> 1 & 1});
    struct code code = {.name = "a.B::c",
                        .signature = "(La/B;[I)V",
                        .origin = *data & 4 ? "libc.so" : "c2",
                        .producer = *data & 4 ? PRODUCER_NONE : PRODUCER_C2,
                        .address = ADDRESS,
                        .size = bytes.size,
                        .flags = *data & 4 ? 0 : CODE_HAS_TIER,
                        .entry_offset = *data & 8 ? 32 : 0,
                        .bytes = bytes,
                        .references = buffer_bytes(&references),
                        .lines = buffer_bytes(&lines),
                        .runtime = *data & 16 ? NULL : &runtime};
    vector_push(&code.sampled_addresses, {.offset = (uint32_t)bytes.size / 3, .tally = {.samples = 1, .weight = 1}});
    vector_push(&profile->events, {.name = "cpu-clock", .total = {.samples = 1, .weight = 1}});
    vector_push(&profile->codes, arena_copy(&profile->arena, &code, sizeof code));
    struct report_options options = REPORT_DEFAULTS;

    options.method = "*";
    AUTO_POINTER(analysis_cache_free)
    struct analysis_cache *cache = analysis_cache_new(profile, &(struct source_options){.skip = true});
    AUTO(report_free) struct report report = report_build(cache, &options, CACHE_FOR_REPORT_ONLY);
    uint64_t samples = 0;
    for (size_t kind = 0; kind < TIME_KIND_COUNT; kind++)
        samples += report.time_kinds[kind]->samples;
    REQUIRE(samples == 1);
    check_alignment_with_itself(profile, report.listed.items[0]);
    return 0;
}
