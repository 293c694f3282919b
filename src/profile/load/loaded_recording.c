#include "profile/load/loaded_recording.h"

#include "base/clock.h"
#include "base/text.h"

enum { KEPT_SAMPLES_LIMIT = 512 << 10 };

static struct bytes keep_bytes(struct arena *arena, struct bytes bytes)
{
    return (struct bytes){.data = bytes.size ? arena_copy(arena, bytes.data, bytes.size) : NULL, .size = bytes.size};
}

static void keep_string(struct arena *arena, const char **text)
{
    *text = arena_intern(arena, *text);
}

static enum sampling_method method_named(const char *sampler)
{
    static const char *const names[] = {[SAMPLED_BY_PERF] = "perf",
                                        [SAMPLED_BY_TIMER] = "timer",
                                        [SAMPLED_BY_DTRACE] = "dtrace",
                                        [SAMPLED_BY_IMPORTED_TOOL] = "import"};
    enum sampling_method method = COUNT_OF(names) - 1;
    while (method != SAMPLED_OTHERWISE && !text_equal(names[method], sampler))
        method--;
    return method;
}

static struct cache_sizes caches_in(const char *text)
{
    char *rest;
    struct cache_sizes caches = {.line = strtoull(text, &rest, 10)};
    for (size_t i = 0; i < COUNT_OF(caches.levels); i++)
        caches.levels[i] = strtoull(rest, &rest, 10);
    return caches;
}

static void add_property(struct loaded_recording *recording, struct arena *arena, struct property_record property)
{
    struct run_properties *properties = &recording->properties;
    const struct {
        const char *key, **value;
    } texts[] = {{.key = "command", .value = &properties->command},
                 {.key = "architecture", .value = &properties->architecture},
                 {.key = "system", .value = &properties->system},
                 {.key = "processor", .value = &properties->processor},
                 {.key = "processor-id", .value = &properties->processor_id},
                 {.key = "sampler", .value = &properties->sampler},
                 {.key = "sampler-reason", .value = &properties->sampler_reason},
                 {.key = "folder", .value = &properties->folder}};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (text_equal(property.key, texts[i].key))
            *texts[i].value = arena_intern(arena, property.value);
    if (text_equal(property.key, "date"))
        properties->date = strtoull(property.value, NULL, 10);
    else if (text_equal(property.key, "caches"))
        properties->caches = caches_in(property.value);
    else if (text_equal(property.key, "wait-stacks"))
        properties->wait_stacks =
            text_equal(property.value, "switches") ? WAIT_STACKS_AT_SWITCHES : WAIT_STACKS_BY_LOOKS;
    else if (text_equal(property.key, "look-ahead"))
        properties->look_ahead = text_equal(property.value, "on") ? LOOK_AHEAD_ON : LOOK_AHEAD_LACKED_REGISTERS;
    else if (text_equal(property.key, "look-ahead-time"))
        recording->look_ahead_time = strtoull(property.value, NULL, 10);
    else if (text_equal(property.key, "debuginfod"))
        properties->used_debuginfod = true;
    else if (text_equal(property.key, "stack-depth"))
        recording->stack_depth = strtoull(property.value, NULL, 10);
}

static bool add_event(struct loaded_recording *recording, struct arena *arena, struct event_record event)
{
    vector_each (known, &recording->events)
        if (known->id == event.id)
            return true;
    keep_string(arena, &event.name);
    keep_string(arena, &event.pmu);
    keep_string(arena, &event.driver);
    bool is_sound = event.name && recording->events.count < (size_t)4 * EVENT_LIMIT;
    if (is_sound)
        vector_push(&recording->events, event);
    return is_sound;
}

static void add_module(struct loaded_recording *recording, struct arena *arena, struct module_record record)
{
    struct stored_module *module = loaded_recording_module(recording, record.id);
    if (!module) {
        module = arena_zeroed(arena, 1, sizeof *module);
        map_set_pointer(&recording->modules_by_id, record.id, 0, module);
    }
    keep_string(arena, &record.path);
    keep_string(arena, &record.problem);
    record.build_id = keep_bytes(arena, record.build_id);
    module->record = record;
}

/* Ids count up from 1, so only the codes after a gap need the map, which is slow once it outgrows the cache. */
static struct stored_code *code_by_id(const struct loaded_recording *recording, uint64_t id)
{
    bool is_at_its_index = id - 1 < recording->codes.count && recording->codes.items[id - 1]->record.id == id;
    return is_at_its_index ? recording->codes.items[id - 1] : map_get_pointer(&recording->codes_by_id, id, 0);
}

static bool add_code(struct loaded_recording *recording, struct arena *arena, struct code_record record)
{
    if (!record.size || record.size > CODE_SIZE_LIMIT || code_by_id(recording, record.id))
        return false;
    keep_string(arena, &record.name);
    keep_string(arena, &record.signature);
    keep_string(arena, &record.producer_name);
    struct stored_code *code = arena_zeroed(arena, 1, sizeof *code);
    *code = (struct stored_code){.record = record, .unload_time = TIME_NEVER, .index = recording->codes.count};
    if (record.id != recording->codes.count + 1)
        map_set_pointer(&recording->codes_by_id, record.id, 0, code);
    vector_push(&recording->codes, code);
    return true;
}

static bool add_code_bytes(struct loaded_recording *recording, struct arena *arena, struct code_bytes_record record)
{
    struct stored_code *code = code_by_id(recording, record.code);
    if (!code)
        return true; /* It went with a damaged frame, which is counted. */
    if (record.bytes.size && record.bytes.size != code->record.size)
        return false;
    code->bytes = (struct code_bytes_record){.code = record.code,
                                             .bytes = keep_bytes(arena, record.bytes),
                                             .references = keep_bytes(arena, record.references),
                                             .missing = arena_intern(arena, record.missing)};
    return true;
}

/* A table and the reason for its gaps may come in two records. */
static void add_code_lines(struct loaded_recording *recording, struct arena *arena, struct code_lines_record record)
{
    struct stored_code *code = code_by_id(recording, record.code);
    if (code && *record.missing)
        code->why_no_lines = arena_intern(arena, record.missing);
    if (code && (record.table.size || !*record.missing))
        code->lines = keep_bytes(arena, record.table);
}

static struct runtime *runtime_of(struct loaded_recording *recording, uint64_t pid)
{
    if (!map_get(&recording->runtimes_by_pid, pid, 0))
        map_set_pointer(&recording->runtimes_by_pid, pid, 0, recording_store_add_runtime(recording->store));
    return map_get_pointer(&recording->runtimes_by_pid, pid, 0);
}

static void add_diagnostic(struct loaded_recording *recording, struct arena *arena, struct diagnostic_record diagnostic)
{
    keep_string(arena, &diagnostic.code);
    keep_string(arena, &diagnostic.message);
    if (diagnostic.code && diagnostic.message)
        vector_push(&recording->diagnostics, diagnostic);
}

static bool add_deoptimisation(struct loaded_recording *recording, struct arena *arena,
                               struct deoptimisation_record record)
{
    const char **texts[] = {&record.method, &record.signature,   &record.file,
                            &record.reason, &record.site_method, &record.site_file};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        keep_string(arena, texts[i]);
    record.cause = record.cause < DEOPTIMISATION_CAUSE_COUNT ? record.cause : CAUSE_UNKNOWN;
    bool is_sound = record.method && record.count && record.count <= UINT32_MAX;
    if (is_sound)
        vector_push(&recording->deoptimisations, record);
    return is_sound;
}

static void add_refusal(struct loaded_recording *recording, struct arena *arena, struct refusal_record record)
{
    keep_string(arena, &record.method);
    keep_string(arena, &record.signature);
    keep_string(arena, &record.reason);
    vector_push(&recording->refusals, record);
}

/* Where samples are few, most of the file is code, and unpacking that again would cost far more than this copy. */
static void keep_samples(struct loaded_recording *recording, const struct record *record)
{
    recording->rereads_samples |= recording->kept_samples.size + record->samples.size > KEPT_SAMPLES_LIMIT;
    if (recording->rereads_samples)
        buffer_free(&recording->kept_samples);
    else
        record_encode(&recording->kept_samples, record);
}

/* Returns false if the record makes no sense. */
static bool add_record(struct loaded_recording *recording, struct record *record)
{
    struct arena *arena = &recording->store->arena;
    struct stored_code *code;
    switch (record->type) {
    case RECORD_PROPERTY:
        add_property(recording, arena, record->property);
        break;
    case RECORD_EVENT:
        return add_event(recording, arena, record->event);
    case RECORD_FORK:
        vector_push(&recording->forks, record->fork);
        break;
    case RECORD_EXEC:
        vector_push(&recording->execs, record->exec);
        break;
    case RECORD_THREAD_NAME:
        keep_string(arena, &record->thread_name.name);
        vector_push(&recording->thread_names, record->thread_name);
        break;
    case RECORD_MODULE:
        add_module(recording, arena, record->module);
        break;
    case RECORD_MAPPING:
        keep_string(arena, &record->mapping.path);
        vector_push(&recording->mappings, record->mapping);
        break;
    case RECORD_CODE:
        return add_code(recording, arena, record->code);
    case RECORD_CODE_BYTES:
        return add_code_bytes(recording, arena, record->code_bytes);
    case RECORD_CODE_LINES:
        add_code_lines(recording, arena, record->code_lines);
        break;
    case RECORD_CODE_REMARKS:
        if ((code = code_by_id(recording, record->code_remarks.code)))
            code->remarks = keep_bytes(arena, record->code_remarks.remarks);
        break;
    case RECORD_CODE_CALLS:
        if ((code = code_by_id(recording, record->code_calls.code)))
            code->kept_calls = keep_bytes(arena, record->code_calls.calls);
        break;
    case RECORD_DEOPTIMISATION:
        return add_deoptimisation(recording, arena, record->deoptimisation);
    case RECORD_REFUSAL:
        add_refusal(recording, arena, record->refusal);
        break;
    case RECORD_RUNTIME_FACT:
        runtime_add_fact(runtime_of(recording, record->runtime_fact.pid), arena, record->runtime_fact);
        break;
    case RECORD_CLASS_LAYOUT:
        return runtime_add_class(runtime_of(recording, record->class_layout.pid), arena, record->class_layout);
    case RECORD_UNLOAD:
        if ((code = code_by_id(recording, record->unload.code)))
            code->unload_time = record->unload.time;
        break;
    case RECORD_LOSS:
        vector_push(&recording->losses, record->loss);
        break;
    case RECORD_COUNTER:
        vector_push(&recording->counters, record->counter);
        break;
    case RECORD_CPU_TIME:
        recording->cpu_time = record->cpu_time;
        break;
    case RECORD_UNREACHED_TIME:
        keep_string(arena, &record->unreached.programs);
        if (record->unreached.cause < UNREACHED_CAUSE_COUNT)
            recording->unreached[record->unreached.cause] = record->unreached;
        break;
    case RECORD_DIAGNOSTIC:
        add_diagnostic(recording, arena, record->diagnostic);
        break;
    case RECORD_START:
        recording->start = record->start.time;
        recording->delay = recording->ending.delay = record->start.delay;
        recording->ending.duration = record->start.duration;
        break;
    case RECORD_END:
        recording->end = record->end.time;
        recording->ending.kind =
            record->end.kind < ENDING_KIND_COUNT ? (enum ending_kind)record->end.kind : ENDING_UNKNOWN;
        recording->ending.status = record->end.status;
        recording->ending.was_interrupted = record->end.was_interrupted;
        recording->ending.left_work_running = record->end.left_work_running;
        break;
    case RECORD_MARK:
        keep_string(arena, &record->mark.name);
        vector_push(&recording->marks, record->mark);
        break;
    case RECORD_ACTIVITY:
        if (record->activity.kind < ACTIVITY_KIND_COUNT)
            vector_push(&recording->activities, record->activity);
        break;
    case RECORD_MONITOR:
        keep_string(arena, &record->monitor.class_name);
        vector_push(&recording->monitors, record->monitor);
        break;
    case RECORD_THREAD_TIMES:
        record->thread_times.slices = keep_bytes(arena, record->thread_times.slices);
        vector_push(&recording->thread_times, record->thread_times);
        break;
    case RECORD_WALK:
        record->walk.observations = keep_bytes(arena, record->walk.observations);
        vector_push(&recording->walks, record->walk);
        break;
    case RECORD_PROGRESS:
        vector_push(&recording->progress, record->progress);
        break;
    case RECORD_NAME:
        keep_string(arena, &record->name.text);
        if (!recording->names.count || record->name.id > vector_last(&recording->names)->id)
            vector_push(&recording->names, record->name);
        break;
    case RECORD_WAITS:
    case RECORD_SAMPLES:
        keep_samples(recording, record);
        break;
    case RECORD_TYPE_COUNT:
        break;
    }
    return true;
}

/* At one instant, begins go first, so that a window may be empty and windows that touch are one. */
static int marks_by_time(const void *left, const void *right)
{
    const struct mark_record *a = left, *b = right;
    ORDER_BY(a->time, b->time);
    ORDER_BY(a->is_end, b->is_end);
    return 0;
}

static int monitors_by_thread(const void *left, const void *right)
{
    const struct monitor_record *a = left, *b = right;
    ORDER_BY(a->tid, b->tid);
    ORDER_BY(a->time, b->time);
    return 0;
}

static void index_functions(struct loaded_recording *recording)
{
    vector_each (code, &recording->codes) {
        const struct code_record *function = &(*code)->record;
        struct stored_module *module = function->module ? loaded_recording_module(recording, function->module) : NULL;
        if (module)
            span_index_add(&module->functions, function->file_offset, function->size, 0, *code);
    }
}

struct error *recording_load_from(struct reader *reader, const char *name, struct recording_store *store,
                                  struct loaded_recording *recording)
{
    *recording = (struct loaded_recording){.name = name, .reader = reader, .store = store};
    struct record record;
    while (reader_next(reader, &record))
        recording->damage.records += !add_record(recording, &record);
    struct reader_health health = reader_health(reader);
    if (health.exceeds_limits)
        return error_new("\"%s\" has a frame that would unpack past the format's limits (%d MiB, and %d times its "
                         "size); hotasm did not write it, so record again",
                         name, FRAME_SIZE_LIMIT >> 20, EXPANSION_LIMIT);
    recording->damage.frames = health.damaged_frames;
    recording->damage.records += health.damaged_records;
    recording->damage.truncated_recordings = !health.ended;
    recording->properties.method = method_named(recording->properties.sampler);
    vector_sort(&recording->marks, marks_by_time);
    vector_sort(&recording->monitors, monitors_by_thread);
    index_functions(recording);
    return NULL;
}

struct error *recording_load(const char *path, struct recording_store *store, struct loaded_recording *recording)
{
    struct reader *reader;
    TRY(reader_open(path, &reader));
    return recording_load_from(reader, path, store, recording);
}

struct sample_pass sample_pass_start(const struct loaded_recording *recording)
{
    reader_rewind(recording->reader);
    return (struct sample_pass){.reader = recording->rereads_samples ? recording->reader : NULL,
                                .kept = cursor_over(buffer_bytes(&recording->kept_samples))};
}

bool sample_pass_next(struct sample_pass *pass, struct record *record)
{
    if (!pass->reader)
        return cursor_left(&pass->kept) && record_decode(&pass->kept, record) == RECORD_DECODED;
    while (reader_next(pass->reader, record))
        if (record->type == RECORD_SAMPLES || record->type == RECORD_WAITS)
            return true;
    return false;
}

struct stored_module *loaded_recording_module(const struct loaded_recording *recording, uint64_t id)
{
    return map_get_pointer(&recording->modules_by_id, id, 0);
}

const char *loaded_recording_name(const struct loaded_recording *recording, uint64_t id)
{
    size_t at = vector_partition(&recording->names, name, name->id < id);
    return at < recording->names.count && recording->names.items[at].id == id ? recording->names.items[at].text : NULL;
}

void loaded_recording_free(struct loaded_recording *recording)
{
    struct stored_module *module;
    for (size_t at = 0; (module = map_next_pointer(&recording->modules_by_id, &at));)
        span_index_free(&module->functions);
    map_free(&recording->modules_by_id);
    map_free(&recording->codes_by_id);
    map_free(&recording->runtimes_by_pid);
    vector_free(&recording->events);
    vector_free(&recording->forks);
    vector_free(&recording->execs);
    vector_free(&recording->thread_names);
    vector_free(&recording->mappings);
    vector_free(&recording->codes);
    vector_free(&recording->losses);
    vector_free(&recording->counters);
    vector_free(&recording->monitors);
    vector_free(&recording->thread_times);
    vector_free(&recording->walks);
    vector_free(&recording->progress);
    vector_free(&recording->names);
    vector_free(&recording->marks);
    vector_free(&recording->activities);
    vector_free(&recording->deoptimisations);
    vector_free(&recording->refusals);
    vector_free(&recording->diagnostics);
    buffer_free(&recording->kept_samples);
    reader_free(recording->reader);
    *recording = (struct loaded_recording){0};
}
