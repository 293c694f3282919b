#include "profile/contents.h"

#include "base/clock.h"
#include "base/text.h"

enum { DIAGNOSTIC_LIMIT = 100 };

static struct bytes keep_bytes(struct arena *arena, struct bytes bytes)
{
    return (struct bytes){bytes.size ? arena_copy(arena, bytes.data, bytes.size) : NULL, bytes.size};
}

static void keep_string(struct arena *arena, const char **text)
{
    *text = arena_intern(arena, *text);
}

static void add_property(struct contents *contents, struct arena *arena, struct property_record property)
{
    const struct {
        const char *key, **value;
    } known[] = {{"command", &contents->command},
                 {"architecture", &contents->architecture},
                 {"system", &contents->system},
                 {"processor", &contents->processor},
                 {"sampler", &contents->sampler},
                 {"sampler-reason", &contents->sampler_reason},
                 {"stack-depth", &contents->stack_depth},
                 {"folder", &contents->folder},
                 {"date", &contents->date}};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (text_equal(property.key, known[i].key))
            *known[i].value = arena_intern(arena, property.value);
}

static bool add_event(struct contents *contents, struct arena *arena, struct event_record event)
{
    vector_each (known, &contents->events)
        if (known->id == event.id)
            return true;
    keep_string(arena, &event.name);
    keep_string(arena, &event.pmu);
    bool is_sound = event.name && contents->events.count < (size_t)4 * EVENT_LIMIT;
    if (is_sound)
        vector_push(&contents->events, event);
    return is_sound;
}

static void add_module(struct contents *contents, struct arena *arena, struct module_record record)
{
    struct stored_module *module = contents_module(contents, record.id);
    if (!module) {
        module = arena_zeroed(arena, 1, sizeof *module);
        map_set_pointer(&contents->modules_by_id, record.id, 0, module);
    }
    keep_string(arena, &record.path);
    keep_string(arena, &record.problem);
    record.build_id = keep_bytes(arena, record.build_id);
    module->record = record;
}

/* Ids count up from 1, so only the codes after a gap need the map, which is slow once it outgrows the cache. */
static struct stored_code *code_by_id(const struct contents *contents, uint64_t id)
{
    bool is_in_place = id - 1 < contents->codes.count && contents->codes.items[id - 1]->record.id == id;
    return is_in_place ? contents->codes.items[id - 1] : map_get_pointer(&contents->codes_by_id, id, 0);
}

static bool add_code(struct contents *contents, struct arena *arena, struct code_record record)
{
    if (!record.size || record.size > CODE_SIZE_LIMIT || code_by_id(contents, record.id))
        return false;
    keep_string(arena, &record.name);
    keep_string(arena, &record.signature);
    keep_string(arena, &record.source);
    struct stored_code *code = arena_zeroed(arena, 1, sizeof *code);
    *code = (struct stored_code){.record = record, .unload_time = TIME_NEVER};
    if (record.id != contents->codes.count + 1)
        map_set_pointer(&contents->codes_by_id, record.id, 0, code);
    vector_push(&contents->codes, code);
    return true;
}

static bool add_code_bytes(struct contents *contents, struct arena *arena, struct code_bytes_record record)
{
    struct stored_code *code = code_by_id(contents, record.code);
    if (!code)
        return true; /* It went with a damaged frame, which is counted. */
    if (record.bytes.size && record.bytes.size != code->record.size)
        return false;
    code->bytes = (struct code_bytes_record){record.code, keep_bytes(arena, record.bytes),
                                             keep_bytes(arena, record.references), arena_intern(arena, record.missing)};
    return true;
}

static struct runtime *runtime_of(struct contents *contents, struct profile *profile, uint64_t pid)
{
    if (!map_get(&contents->runtimes_by_pid, pid, 0)) {
        vector_push(&profile->runtimes, arena_zeroed(&profile->arena, 1, sizeof(struct runtime)));
        map_set_pointer(&contents->runtimes_by_pid, pid, 0, *vector_last(&profile->runtimes));
    }
    return map_get_pointer(&contents->runtimes_by_pid, pid, 0);
}

static void add_diagnostic(struct profile *profile, struct diagnostic_record diagnostic)
{
    keep_string(&profile->arena, &diagnostic.code);
    keep_string(&profile->arena, &diagnostic.message);
    vector_each (known, &profile->recorded_diagnostics)
        if (known->code == diagnostic.code && known->message == diagnostic.message)
            return;
    if (diagnostic.code && diagnostic.message && profile->recorded_diagnostics.count < DIAGNOSTIC_LIMIT)
        vector_push(&profile->recorded_diagnostics, diagnostic);
}

/* False if the record makes no sense. */
static bool add_record(struct contents *contents, struct profile *profile, struct record *record)
{
    struct arena *arena = &profile->arena;
    struct stored_code *code;
    switch (record->type) {
    case RECORD_PROPERTY:
        add_property(contents, arena, record->property);
        break;
    case RECORD_EVENT:
        return add_event(contents, arena, record->event);
    case RECORD_FORK:
        vector_push(&contents->forks, record->fork);
        break;
    case RECORD_EXEC:
        vector_push(&contents->execs, record->exec);
        break;
    case RECORD_THREAD_NAME:
        keep_string(arena, &record->thread_name.name);
        vector_push(&contents->thread_names, record->thread_name);
        break;
    case RECORD_MODULE:
        add_module(contents, arena, record->module);
        break;
    case RECORD_MAPPING:
        keep_string(arena, &record->mapping.path);
        vector_push(&contents->mappings, record->mapping);
        break;
    case RECORD_CODE:
        return add_code(contents, arena, record->code);
    case RECORD_CODE_BYTES:
        return add_code_bytes(contents, arena, record->code_bytes);
    case RECORD_CODE_LINES:
        if ((code = code_by_id(contents, record->code_lines.code)))
            code->lines = keep_bytes(arena, record->code_lines.table);
        break;
    case RECORD_CODE_REMARKS:
        if ((code = code_by_id(contents, record->code_remarks.code)))
            code->remarks = keep_bytes(arena, record->code_remarks.remarks);
        break;
    case RECORD_RUNTIME_FACT:
        runtime_add_fact(runtime_of(contents, profile, record->runtime_fact.pid), arena, record->runtime_fact);
        break;
    case RECORD_CLASS_LAYOUT:
        return runtime_add_class(runtime_of(contents, profile, record->class_layout.pid), arena, record->class_layout);
    case RECORD_UNLOAD:
        if ((code = code_by_id(contents, record->unload.code)))
            code->unload_time = record->unload.time;
        break;
    case RECORD_LOSS:
        vector_push(&contents->losses, record->loss);
        break;
    case RECORD_CPU_TIME:
        contents->cpu_time = record->cpu_time;
        break;
    case RECORD_DIAGNOSTIC:
        add_diagnostic(profile, record->diagnostic);
        break;
    case RECORD_START:
        contents->start = record->start.time;
        contents->delay = record->start.delay;
        break;
    case RECORD_END:
        contents->end = record->end.time;
        break;
    case RECORD_MARK:
        keep_string(arena, &record->mark.name);
        vector_push(&contents->marks, record->mark);
        break;
    case RECORD_ACTIVITY:
        if (record->activity.kind < ACTIVITY_KIND_COUNT)
            vector_push(&contents->activities, record->activity);
        break;
    case RECORD_SAMPLES:
    case RECORD_TYPE_COUNT:
        break;
    }
    return true;
}

void contents_read(struct contents *contents, struct reader *reader, struct profile *profile)
{
    struct record record;
    while (reader_next(reader, &record))
        profile->damaged_records += !add_record(contents, profile, &record);
    struct reader_health health = reader_health(reader);
    profile->damaged_frames += health.damaged_frames;
    profile->damaged_records += health.damaged_records;
    profile->truncated_recordings += !health.ended;
    vector_each (code, &contents->codes) {
        const struct code_record *function = &(*code)->record;
        struct stored_module *module = function->module ? contents_module(contents, function->module) : NULL;
        if (module)
            span_index_add(&module->functions, function->file_offset, function->size, 0, *code);
    }
}

struct stored_module *contents_module(const struct contents *contents, uint64_t id)
{
    return map_get_pointer(&contents->modules_by_id, id, 0);
}

void contents_free(struct contents *contents)
{
    struct stored_module *module;
    for (size_t at = 0; (module = map_next_pointer(&contents->modules_by_id, &at));)
        span_index_free(&module->functions);
    map_free(&contents->modules_by_id);
    map_free(&contents->codes_by_id);
    map_free(&contents->runtimes_by_pid);
    vector_free(&contents->events);
    vector_free(&contents->forks);
    vector_free(&contents->execs);
    vector_free(&contents->thread_names);
    vector_free(&contents->mappings);
    vector_free(&contents->codes);
    vector_free(&contents->losses);
    vector_free(&contents->marks);
    vector_free(&contents->activities);
}
