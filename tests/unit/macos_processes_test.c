/* How processes are followed on macOS. The functions here take the place of the system's, for a process that is ours.
 */
#include "support.h"

#include "base/clock.h"
#include "capture/os/system.h"
#include "collect/sample/dtrace/dtrace_processes.h"
#include "collect/sample/dtrace/dtrace_system.h"
#include "isa/isa.h"

#include <unistd.h>

#define PROGRAM UINT64_C(0x100000000)
#define SHARED_CACHE UINT64_C(0x180000000)
#define STACK UINT64_C(0x16f000000)

enum { LIBRARY_SIZE = 0x10000, LIBRARY_COUNT = 8, SAMPLE_COUNT = 200 };

static unsigned scans;
static bool is_restricted;

void system_visit_mappings(uint32_t pid, uint64_t time, mapping_visitor *visit, void *context)
{
    scans++;
    visit(context, &(struct mapping_event){
                       .time = time, .address = PROGRAM, .size = LIBRARY_SIZE, .pid = pid, .path = "/no/program"});
}

void system_visit_shared_code(uint32_t pid, uint64_t time, uint64_t address, mapping_visitor *visit, void *context)
{
    if (address - SHARED_CACHE < (uint64_t)LIBRARY_COUNT * LIBRARY_SIZE)
        visit(context, &(struct mapping_event){.time = time,
                                               .address = address / LIBRARY_SIZE * LIBRARY_SIZE,
                                               .size = LIBRARY_SIZE,
                                               .pid = pid,
                                               .path = "//anon"});
}

char *system_process_root(uint32_t pid)
{
    return string_copy("");
}

bool system_read_memory(uint32_t pid, uint64_t address, void *bytes, size_t size)
{
    return false;
}

struct dtrace_system dtrace_system_describe(void)
{
    return (struct dtrace_system){0};
}

bool dtrace_system_restricts(pid_t pid)
{
    return is_restricted;
}

struct run {
    struct draft draft;
    struct sample_sink sink;
    struct dtrace_processes processes;
};

static void run_start(struct run *run)
{
    *run = (struct run){.draft = draft_new(0), .processes.sink = &run->sink};
    sink_open(&run->sink, run->draft.writer, true);
    scans = 0;
    is_restricted = false;
}

static void run_end(struct run *run)
{
    dtrace_processes_free(&run->processes);
    sink_close(&run->sink);
    struct buffer file = draft_finish(&run->draft);
    buffer_free(&file);
}

/* Scans also come by the clock, at most one in 2 ms, and those are not counted. */
static unsigned count_scans_for_samples_at(uint64_t address, uint64_t step)
{
    struct run run;
    run_start(&run);
    uint64_t start = clock_now();
    dtrace_processes_watch(&run.processes, (uint32_t)getpid());
    for (uint64_t i = 0; i < SAMPLE_COUNT; i++)
        dtrace_processes_prepare_for(
            &run.processes,
            &(struct sample){.time = clock_now() + 1, .address = address + i * step, .pid = (uint32_t)getpid()});
    unsigned count = (unsigned)saturating_subtract(scans, 1 + (clock_now() - start) / (2 * MILLISECOND));
    run_end(&run);
    return count;
}

TEST(samples_in_the_shared_cache_cause_no_scan)
{
    assert_int_equal(count_scans_for_samples_at(SHARED_CACHE, 2048), 0);
}

TEST(samples_in_a_page_that_no_scan_shows_cause_one_scan)
{
    assert_true(count_scans_for_samples_at(0x7fffffe00000, 4) <= 1);
}

TEST(a_process_is_restricted_if_it_was_at_the_last_look)
{
    struct run run;
    run_start(&run);
    is_restricted = true;
    dtrace_processes_watch(&run.processes, (uint32_t)getpid());
    assert_int_equal(dtrace_processes_find_restricted(&run.processes), getpid());
    is_restricted = false;
    dtrace_processes_watch(&run.processes, (uint32_t)getpid());
    assert_int_equal(dtrace_processes_find_restricted(&run.processes), 0);
    run_end(&run);
}

/* Each caller is in another library, and has a signature that reaches down to bit 47. */
TEST(a_walk_finds_the_libraries_of_signed_callers_in_the_shared_cache)
{
    const uint64_t signature = UINT64_C(0x2a55) << 47;
    const uint64_t stack[] = {STACK + 16, (SHARED_CACHE + LIBRARY_SIZE + 8) | signature, 0,
                              (SHARED_CACHE + 2 * (uint64_t)LIBRARY_SIZE + 8) | signature};
    struct run run;
    run_start(&run);
    const struct call_convention *convention = run.sink.walker.convention = call_convention_find(isa_find("aarch64"));
    struct snapshot snapshot =
        snapshot_of_sample((struct sample){.time = clock_now(), .address = SHARED_CACHE, .pid = (uint32_t)getpid()});
    registers_set(&snapshot.registers, convention->stack_pointer, STACK);
    registers_set(&snapshot.registers, convention->frame_pointer, STACK);
    snapshot.stack = (struct bytes){.data = (const uint8_t *)stack, .size = sizeof stack};
    stack_walker_walk(&run.sink.walker, &snapshot);
    assert_int_equal(snapshot.sample.caller_count, 2);
    assert_int_equal(snapshot.sample.callers[0], stack[1] & ~signature);
    assert_int_equal(snapshot.sample.callers[1], stack[3] & ~signature);
    run_end(&run);
}

RUN_TESTS(CASE(samples_in_the_shared_cache_cause_no_scan), CASE(samples_in_a_page_that_no_scan_shows_cause_one_scan),
          CASE(a_process_is_restricted_if_it_was_at_the_last_look),
          CASE(a_walk_finds_the_libraries_of_signed_callers_in_the_shared_cache))
