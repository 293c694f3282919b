#include "collect/sample/dtrace/dtrace_processes.h"

#include "base/clock.h"
#include "base/text.h"
#include "capture/os/system.h"
#include "collect/sample/dtrace/dtrace_system.h"

/* On macOS, HotSpot puts this before the name of each thread. */
#define JAVA_PREFIX "Java: "
#define LONGEST_INTERVAL (500 * MILLISECOND)
#define SHORTEST_INTERVAL (2 * MILLISECOND)
#define START_UP_TIME (200 * MILLISECOND)
/* The CPUs' buffers are read in turn, so an earlier sample than a process's first may still come. */
#define FIRST_SCAN_MARGIN (200 * MILLISECOND)

enum { AGE_PER_INTERVAL = 4, PAGE = 4096 };

struct seen_mapping {
    uint64_t start, end;
    uint64_t file;    /* This is a hash of the file and its load address, or 0 for other memory. */
    uint64_t samples; /* This counts the samples since the last scan. */
    bool displaced_another;
};

typedef VECTOR(struct seen_mapping) seen_mappings;

struct watched_process {
    uint32_t pid;
    uint64_t changed_at, scanned_at, gone_at;
    bool is_hidden;     /* The last scan showed no mappings. */
    bool is_restricted; /* This is from the last scan while it lived, since an exec may change it. */
    seen_mappings mappings;
    uint64_t layout;            /* This is a hash of all its files and their load addresses. */
    uint64_t unmapped_page;     /* A scan for a sample in this page did not find it, and so another would not. */
    struct map names, named_at; /* These hold a hash of each thread's name, and when that was last read. */
};

struct mapping_scan {
    struct dtrace_processes *processes;
    struct watched_process *process;
    uint64_t since, sample_time, layout;
    seen_mappings mappings;
};

static struct seen_mapping *first_ending_after(const seen_mappings *mappings, uint64_t address)
{
    size_t at = vector_partition(mappings, seen, seen->end <= address);
    return at < mappings->count ? &mappings->items[at] : NULL;
}

static struct seen_mapping *mapping_at(const struct watched_process *process, uint64_t address)
{
    struct seen_mapping *seen = first_ending_after(&process->mappings, address);
    return seen && seen->start <= address ? seen : NULL;
}

static uint64_t hash_file_and_bias(const struct mapping_event *mapping)
{
    const uint64_t facts[] = {mapping->inode ? mapping->inode : hash_bytes(mapping->path, strlen(mapping->path)),
                              mapping->address - mapping->file_offset};
    return *mapping->path == '/' && !text_starts_with(mapping->path, "//") ? hash_bytes(facts, sizeof facts) | 1 : 0;
}

/* A new mapping was made at some time since the last scan. It counts from then, unless something else was there. */
static void take_mapping(void *context, const struct mapping_event *mapping)
{
    struct mapping_scan *scan = context;
    struct seen_mapping seen = {
        .start = mapping->address, .end = mapping->address + mapping->size, .file = hash_file_and_bias(mapping)};
    const struct seen_mapping *old = first_ending_after(&scan->process->mappings, seen.start);
    seen.displaced_another = old && old->start < seen.end && old->file != seen.file;
    if (seen.displaced_another)
        scan->processes->ambiguous += old->samples;
    vector_push(&scan->mappings, seen);
    scan->layout += seen.file;
    if (old && old->start == seen.start && old->end == seen.end && old->file == seen.file)
        return;
    struct mapping_event dated = *mapping;
    dated.lateness = saturating_subtract(mapping->time, seen.displaced_another ? scan->sample_time : scan->since);
    capture_mapping(scan->processes->sink->capture, &dated);
}

static void add_to_layout(void *layout, const struct mapping_event *mapping)
{
    *(uint64_t *)layout += hash_file_and_bias(mapping);
}

/* A child that has made no exec still runs the code that its parent generated. */
static void detect_fork(const struct dtrace_processes *processes, uint32_t pid, uint64_t time)
{
    struct process_status status;
    if (!process_read_status((pid_t)pid, &status))
        return;
    const struct watched_process *parent = map_get_pointer(&processes->by_pid, (uint64_t)status.parent_pid, 0);
    uint64_t layout = 0;
    if (parent)
        system_visit_mappings(pid, time, add_to_layout, &layout);
    if (layout && layout == parent->layout)
        capture_fork(processes->sink->capture,
                     &(struct fork_record){
                         .time = time, .pid = pid, .tid = pid, .parent_pid = parent->pid, .parent_tid = parent->pid});
}

static int by_start(const void *left, const void *right)
{
    ORDER_BY(((const struct seen_mapping *)left)->start, ((const struct seen_mapping *)right)->start);
    return 0;
}

static void scan_process(struct dtrace_processes *processes, struct watched_process *process, uint64_t sample_time)
{
    uint64_t now = clock_now();
    struct mapping_scan scan = {
        .processes = processes, .process = process, .since = process->scanned_at, .sample_time = MIN(sample_time, now)};
    system_visit_mappings(process->pid, now, take_mapping, &scan);
    bool is_restricted = dtrace_system_restricts((pid_t)process->pid);
    /* A process that has ended seems unrestricted. */
    if (is_restricted || (scan.mappings.count && system_process_exists(process->pid)))
        process->is_restricted = is_restricted;
    process->scanned_at = now;
    process->is_hidden = !scan.mappings.count;
    if (process->is_hidden)
        return;
    if (scan.layout != process->layout)
        process->changed_at = now;
    process->layout = scan.layout;
    vector_sort(&scan.mappings, by_start);
    vector_free(&process->mappings);
    process->mappings = scan.mappings;
}

static struct watched_process *process_for(struct dtrace_processes *processes, uint32_t pid, uint64_t time)
{
    struct watched_process *process = map_get_pointer(&processes->by_pid, pid, 0);
    if (process)
        return process;
    process = memory_copy(&(struct watched_process){.pid = pid, .changed_at = clock_now(), .scanned_at = time},
                          sizeof *process);
    map_set_pointer(&processes->by_pid, pid, 0, process);
    vector_push(&processes->all, process);
    return process;
}

static bool is_due(const struct watched_process *process, uint64_t last, uint64_t time)
{
    uint64_t interval = saturating_subtract(last, process->changed_at) / AGE_PER_INTERVAL;
    return time > last + MIN(MAX(interval, SHORTEST_INTERVAL), LONGEST_INTERVAL);
}

static void name_thread(const struct sample_sink *sink, struct watched_process *process, uint32_t tid, uint64_t time)
{
    uint64_t last = map_get(&process->named_at, tid, 0);
    if (last && !is_due(process, last, time))
        return;
    map_set(&process->named_at, tid, 0, clock_now());
    AUTO_FREE char *whole_name = process_thread_name((pid_t)process->pid, (pid_t)tid);
    const char *name =
        whole_name && text_starts_with(whole_name, JAVA_PREFIX) ? whole_name + strlen(JAVA_PREFIX) : whole_name;
    uint64_t hash = name ? hash_bytes(name, strlen(name)) | 1 : 0;
    if (!name || hash == map_get(&process->names, tid, 0))
        return;
    map_set(&process->names, tid, 0, hash);
    /* The name also holds from now on, over one that the count of threads' times read in between, before an exec. */
    const uint64_t times[] = {last ? time : saturating_subtract(time, FIRST_SCAN_MARGIN), clock_now()};
    for (size_t i = 0; i < COUNT_OF(times); i++)
        writer_add(sink->writer,
                   &(struct record){.type = RECORD_THREAD_NAME,
                                    .thread_name = {.time = times[i], .pid = process->pid, .tid = tid, .name = name}});
}

static void note_found(void *is_found, const struct mapping_event *mapping)
{
    *(bool *)is_found = true;
}

/* No scan shows macOS's own libraries, and each scan there walks all the program's pages under its locks. */
static bool is_in_shared_code(const struct sample *sample)
{
    bool is_found = false;
    system_visit_shared_code(sample->pid, sample->time, sample->address, note_found, &is_found);
    return is_found;
}

void dtrace_processes_watch(struct dtrace_processes *processes, uint32_t pid)
{
    scan_process(processes, process_for(processes, pid, 1), TIME_NEVER);
}

void dtrace_processes_prepare_for(struct dtrace_processes *processes, const struct sample *sample)
{
    bool is_new = !map_get(&processes->by_pid, sample->pid, 0), is_user = sample->mode == MODE_USER;
    uint64_t earliest = saturating_subtract(sample->time, FIRST_SCAN_MARGIN);
    if (is_new)
        detect_fork(processes, sample->pid, sample->time - 1);
    struct watched_process *process = process_for(processes, sample->pid, earliest);
    bool is_shared = is_user && is_in_shared_code(sample);
    bool is_surprise = is_user && !is_shared && sample->time > process->scanned_at &&
                       !mapping_at(process, sample->address) && sample->address / PAGE != process->unmapped_page;
    if (is_new || is_surprise || is_due(process, process->scanned_at, sample->time)) {
        scan_process(processes, process, sample->time);
        if (is_surprise && !mapping_at(process, sample->address))
            process->unmapped_page = sample->address / PAGE;
    }
    name_thread(processes->sink, process, sample->tid, sample->time);
    struct seen_mapping *seen = is_user ? mapping_at(process, sample->address) : NULL;
    if (seen && sample->time >= process->scanned_at)
        seen->samples++;
    else if (seen && seen->displaced_another)
        processes->ambiguous++;
    else if (is_user && !is_shared && !seen && process->is_hidden)
        processes->missed++;
}

static void process_free(struct watched_process *process)
{
    vector_free(&process->mappings);
    map_free(&process->names);
    map_free(&process->named_at);
    free(process);
}

void dtrace_processes_update(struct dtrace_processes *processes, uint64_t horizon)
{
    uint64_t now = clock_now();
    size_t kept = 0;
    for (size_t i = 0; i < processes->all.count; i++) {
        struct watched_process *process = processes->all.items[i];
        if (!process->gone_at && !system_process_exists(process->pid))
            process->gone_at = now;
        if (!process->gone_at && now - process->changed_at < START_UP_TIME && is_due(process, process->scanned_at, now))
            scan_process(processes, process, now);
        if (!process->gone_at || process->gone_at > horizon) {
            processes->all.items[kept++] = process;
            continue;
        }
        if (process->is_restricted)
            processes->ended_restricted_pid = process->pid;
        capture_exit(processes->sink->capture, process->pid, process->pid);
        map_set(&processes->by_pid, process->pid, 0, 0);
        process_free(process);
    }
    processes->all.count = kept;
}

bool dtrace_processes_any_alive(const struct dtrace_processes *processes)
{
    vector_each (process, &processes->all)
        if (system_process_exists((*process)->pid))
            return true;
    return false;
}

uint32_t dtrace_processes_find_restricted(const struct dtrace_processes *processes)
{
    vector_each (process, &processes->all)
        if ((*process)->is_restricted)
            return (*process)->pid;
    return processes->ended_restricted_pid;
}

void dtrace_processes_free(struct dtrace_processes *processes)
{
    vector_each (process, &processes->all)
        process_free(*process);
    vector_free(&processes->all);
    map_free(&processes->by_pid);
}
