#include "recording/record.h"

enum field_kind { FIELD_END, FIELD_NUMBER, FIELD_STRING, FIELD_BYTES };

struct field {
    enum field_kind kind;
    size_t offset;
};

#define FIELD_KIND(value)                                                                                              \
    _Generic((value), uint64_t : FIELD_NUMBER, const char * : FIELD_STRING, struct bytes : FIELD_BYTES)
#define F(member)                                                                                                      \
    {                                                                                                                  \
        .kind = FIELD_KIND(((struct record *)0)->member), .offset = offsetof(struct record, member)                    \
    }
#define FIELDS(...) ((const struct field[]){__VA_ARGS__, {.kind = FIELD_END}})

/* One table drives both directions, so they cannot disagree. */
static const struct field *const layouts[RECORD_TYPE_COUNT] = {
    [RECORD_PROPERTY] = FIELDS(F(property.key), F(property.value)),
    [RECORD_EVENT] = FIELDS(F(event.id), F(event.name), F(event.flags), F(event.frequency), F(event.pmu),
                            F(event.precise_level), F(event.driver)),
    [RECORD_SAMPLES] = FIELDS(F(samples)),
    [RECORD_FORK] = FIELDS(F(fork.time), F(fork.pid), F(fork.tid), F(fork.parent_pid), F(fork.parent_tid)),
    [RECORD_EXEC] = FIELDS(F(exec.time), F(exec.pid)),
    [RECORD_THREAD_NAME] = FIELDS(F(thread_name.time), F(thread_name.pid), F(thread_name.tid), F(thread_name.name),
                                  F(thread_name.from_runtime)),
    [RECORD_MODULE] = FIELDS(F(module.id), F(module.path), F(module.build_id), F(module.problem)),
    [RECORD_MAPPING] = FIELDS(F(mapping.time), F(mapping.pid), F(mapping.address), F(mapping.size),
                              F(mapping.file_offset), F(mapping.module), F(mapping.path)),
    [RECORD_CODE] = FIELDS(F(code.id), F(code.name), F(code.signature), F(code.producer_name), F(code.address),
                           F(code.size), F(code.module), F(code.file_offset), F(code.pid), F(code.time),
                           F(code.lateness), F(code.flags), F(code.tier), F(code.compile_id), F(code.osr_bci),
                           F(code.entry_offset), F(code.stub_offset), F(code.bytecode_size)),
    [RECORD_CODE_BYTES] =
        FIELDS(F(code_bytes.code), F(code_bytes.bytes), F(code_bytes.references), F(code_bytes.missing)),
    [RECORD_CODE_LINES] = FIELDS(F(code_lines.code), F(code_lines.table), F(code_lines.missing)),
    [RECORD_UNLOAD] = FIELDS(F(unload.code), F(unload.time)),
    [RECORD_LOSS] =
        FIELDS(F(loss.time), F(loss.event), F(loss.kind), F(loss.count), F(loss.duration), F(loss.not_taken)),
    [RECORD_CPU_TIME] = FIELDS(F(cpu_time.total), F(cpu_time.user), F(cpu_time.kernel)),
    [RECORD_UNREACHED_TIME] =
        FIELDS(F(unreached.cause), F(unreached.time), F(unreached.from), F(unreached.until), F(unreached.programs)),
    [RECORD_DIAGNOSTIC] = FIELDS(F(diagnostic.code), F(diagnostic.message)),
    [RECORD_START] = FIELDS(F(start.time), F(start.delay), F(start.duration)),
    [RECORD_END] = FIELDS(F(end.time), F(end.kind), F(end.status), F(end.was_interrupted), F(end.left_work_running)),
    [RECORD_MARK] = FIELDS(F(mark.time), F(mark.name), F(mark.is_end), F(mark.operations)),
    [RECORD_ACTIVITY] = FIELDS(F(activity.kind), F(activity.pid), F(activity.end), F(activity.duration)),
    [RECORD_CODE_REMARKS] = FIELDS(F(code_remarks.code), F(code_remarks.remarks)),
    [RECORD_RUNTIME_FACT] =
        FIELDS(F(runtime_fact.pid), F(runtime_fact.name), F(runtime_fact.value), F(runtime_fact.text)),
    [RECORD_CLASS_LAYOUT] = FIELDS(F(class_layout.pid), F(class_layout.name), F(class_layout.super),
                                   F(class_layout.fields), F(class_layout.static_fields)),
    [RECORD_THREAD_TIMES] =
        FIELDS(F(thread_times.pid), F(thread_times.tid), F(thread_times.slices), F(thread_times.is_coarse)),
    [RECORD_WAITS] = FIELDS(F(samples)),
    [RECORD_MONITOR] = FIELDS(F(monitor.time), F(monitor.pid), F(monitor.tid), F(monitor.class_name)),
    [RECORD_WALK] = FIELDS(F(walk.time), F(walk.pid), F(walk.tid), F(walk.stop), F(walk.instructions), F(walk.guesses),
                           F(walk.skipped), F(walk.has_whole_steps), F(walk.observations)),
    [RECORD_PROGRESS] = FIELDS(F(progress.from), F(progress.duration), F(progress.pid), F(progress.tid),
                               F(progress.address), F(progress.steps), F(progress.counted), F(progress.lost)),
    [RECORD_NAME] = FIELDS(F(name.id), F(name.pid), F(name.text)),
    [RECORD_DEOPTIMISATION] =
        FIELDS(F(deoptimisation.time), F(deoptimisation.pid), F(deoptimisation.count), F(deoptimisation.flags),
               F(deoptimisation.method), F(deoptimisation.signature), F(deoptimisation.file), F(deoptimisation.line),
               F(deoptimisation.compile_id), F(deoptimisation.tier), F(deoptimisation.entry), F(deoptimisation.cause),
               F(deoptimisation.reason), F(deoptimisation.site_method), F(deoptimisation.site_file),
               F(deoptimisation.site_line), F(deoptimisation.site_bytecode), F(deoptimisation.compile_time)),
    [RECORD_CODE_CALLS] = FIELDS(F(code_calls.code), F(code_calls.calls)),
    [RECORD_REFUSAL] = FIELDS(F(refusal.pid), F(refusal.method), F(refusal.signature), F(refusal.tier),
                              F(refusal.is_osr), F(refusal.reason)),
    [RECORD_COUNTER] = FIELDS(F(counter.from), F(counter.until), F(counter.event), F(counter.count), F(counter.enabled),
                              F(counter.running)),
};

void name_encode(struct buffer *out, const char *name)
{
    buffer_add(out, name, name_stored_length(name));
    buffer_add_byte(out, 0);
}

const char *name_decode(struct cursor *cursor)
{
    size_t start = cursor->position;
    const char *name = cursor_string(cursor);
    if (cursor->position - start > NAME_LENGTH_LIMIT + 1)
        cursor->failed = true;
    return cursor->failed ? "" : name;
}

void record_encode(struct buffer *out, const struct record *record)
{
    AUTO(buffer_free) struct buffer body = {0};
    for (const struct field *field = layouts[record->type]; field->kind; field++) {
        const void *value = (const char *)record + field->offset;
        if (field->kind == FIELD_NUMBER)
            buffer_add_varint(&body, *(const uint64_t *)value);
        else if (field->kind == FIELD_STRING)
            name_encode(&body, *(const char *const *)value);
        else
            buffer_add_blob(&body, *(const struct bytes *)value);
    }
    buffer_add_varint(out, record->type);
    buffer_add_blob(out, buffer_bytes(&body));
}

enum record_status record_decode(struct cursor *cursor, struct record *record)
{
    uint64_t type = cursor_varint(cursor);
    struct cursor body = cursor_over(cursor_blob(cursor));
    if (cursor->failed)
        return RECORD_MALFORMED;
    if (type >= RECORD_TYPE_COUNT || !layouts[type])
        return RECORD_SKIPPED;
    record->type = (enum record_type)type;
    for (const struct field *field = layouts[type]; field->kind; field++) {
        void *value = (char *)record + field->offset;
        bool present = cursor_left(&body) > 0; /* An earlier release wrote fewer fields. */
        if (field->kind == FIELD_NUMBER)
            *(uint64_t *)value = present ? cursor_varint(&body) : 0;
        else if (field->kind == FIELD_STRING)
            *(const char **)value = present ? name_decode(&body) : "";
        else
            *(struct bytes *)value = present ? cursor_blob(&body) : (struct bytes){0};
    }
    return body.failed ? RECORD_MALFORMED : RECORD_DECODED;
}
