#include "formats/spool.h"

#include "base/text.h"

_Static_assert((int)SPOOL_GC_PAUSE == ACTIVITY_GC_PAUSE && (int)SPOOL_COMPILATION == ACTIVITY_COMPILATION,
               "kinds are copied as they are");

static void take_fields(struct cursor *cursor, void *fields, size_t size)
{
    struct bytes bytes = cursor_take(cursor, size);
    if (bytes.data)
        memcpy(fields, bytes.data, size);
}

static bool parse_load(struct cursor *body, uint64_t time, struct code_load *load)
{
    _Static_assert((int)SPOOL_OSR == CODE_OSR && (int)SPOOL_NATIVE_WRAPPER == CODE_NATIVE_WRAPPER &&
                       (int)SPOOL_HAS_TIER == CODE_HAS_TIER && (int)SPOOL_COARSE_LINES == CODE_COARSE_LINES,
                   "the flags are copied as they are");
    struct spool_load fields = {0};
    take_fields(body, &fields, sizeof fields);
    load->code = (struct code_record){
        .address = fields.address,
        .size = fields.size,
        .time = time,
        .lateness = fields.lateness,
        .flags = fields.flags & (SPOOL_OSR | SPOOL_NATIVE_WRAPPER | SPOOL_HAS_TIER | SPOOL_COARSE_LINES),
        .tier = fields.tier,
        .compile_id = fields.compile_id,
        .osr_bci = fields.osr_bci,
        .entry_offset = fields.entry_offset,
        .stub_offset = fields.stub_offset,
        .bytecode_size = fields.bytecode_size,
    };
    load->frame = fields.frame;
    load->code.name = name_decode(body);
    load->code.signature = name_decode(body);
    load->code.producer_name = name_decode(body);
    load->bytes = cursor_take(body, fields.size);
    load->lines = cursor_rest(body);
    return fields.size && fields.size <= CODE_SIZE_LIMIT && fields.address + fields.size > fields.address;
}

static bool parse_discard(struct cursor *body, uint64_t time, struct deoptimisation_record *discard)
{
    struct spool_discard fields = {0};
    take_fields(body, &fields, sizeof fields);
    *discard = (struct deoptimisation_record){.time = time,
                                              .count = 1,
                                              .flags = DEOPTIMISATION_DISCARDS,
                                              .compile_id = fields.compile_id,
                                              .tier = fields.tier,
                                              .entry = fields.entry,
                                              .cause = fields.cause,
                                              .site_line = fields.site_line,
                                              .site_bytecode = fields.site_bytecode};
    const char **texts[] = {&discard->method, &discard->signature,   &discard->file,
                            &discard->reason, &discard->site_method, &discard->site_file};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = name_decode(body);
    return fields.cause < DEOPTIMISATION_CAUSE_COUNT;
}

static bool parse_body(struct cursor *body, struct spool_entry *entry)
{
    switch (entry->type) {
    case SPOOL_HELLO:
        take_fields(body, &entry->hello.fields, sizeof entry->hello.fields);
        entry->hello.runtime = name_decode(body);
        return entry->hello.fields.version == SPOOL_VERSION;
    case SPOOL_LOAD:
        return parse_load(body, entry->time, &entry->load);
    case SPOOL_UNLOAD:
        entry->unload.address = cursor_u64(body);
        return true;
    case SPOOL_ACTIVITY:
        entry->activity.kind = cursor_u64(body);
        entry->activity.duration = cursor_u64(body);
        entry->activity.end = entry->time;
        return entry->activity.kind < ACTIVITY_KIND_COUNT;
    case SPOOL_METHOD_LAYOUT:
        take_fields(body, &entry->method_layout, sizeof entry->method_layout);
        return true;
    case SPOOL_EXAMPLE_METHOD:
        take_fields(body, &entry->example_method, sizeof entry->example_method);
        return true;
    case SPOOL_MONITOR:
        entry->monitor = (struct monitor_record){.time = entry->time, .tid = cursor_u64(body)};
        entry->monitor.class_name = name_decode(body);
        return true;
    case SPOOL_DISCARD:
        return parse_discard(body, entry->time, &entry->discard);
    case SPOOL_JIT_LOG:
        entry->log_name = name_decode(body);
        return text_ends_with(entry->log_name, JIT_LOG_SUFFIX) && !strchr(entry->log_name, '/');
    case SPOOL_THREAD_NAME:
        entry->thread_name =
            (struct thread_name_record){.time = entry->time, .tid = cursor_u64(body), .from_runtime = true};
        entry->thread_name.name = name_decode(body);
        return true;
    case SPOOL_FACT:
        entry->fact = (struct runtime_fact_record){.value = cursor_u64(body)};
        entry->fact.name = name_decode(body);
        entry->fact.text = name_decode(body);
        return true;
    case SPOOL_CLASS_LAYOUT:
        entry->layout.name = name_decode(body);
        entry->layout.super = name_decode(body);
        entry->layout.fields = cursor_blob(body);
        entry->layout.static_fields = cursor_rest(body);
        return true;
    case SPOOL_DIAGNOSTIC:
        entry->diagnostic.kind = diagnostic_kind_of(name_decode(body));
        entry->diagnostic.message = name_decode(body);
        return entry->diagnostic.kind == DIAGNOSTIC_UNKNOWN_CODE ||
               entry->diagnostic.kind == DIAGNOSTIC_COARSE_DEBUG_INFO;
    }
    return false;
}

enum spool_status spool_parse(struct bytes input, uint32_t sequence, uint64_t clock_shift, struct spool_entry *entry)
{
    struct cursor cursor = cursor_over(input);
    struct spool_header header = {0};
    take_fields(&cursor, &header, sizeof header);
    if (cursor.failed)
        return SPOOL_INCOMPLETE;
    if (header.size > SPOOL_RECORD_LIMIT || header.sequence != sequence || (header.type == SPOOL_HELLO) != !sequence)
        return SPOOL_CORRUPT;
    struct cursor body = cursor_over(cursor_take(&cursor, header.size));
    if (cursor.failed)
        return SPOOL_INCOMPLETE;
    *entry = (struct spool_entry){
        .type = (enum spool_type)header.type, .time = header.time + clock_shift, .size = cursor.position};
    bool good = header.checksum == spool_checksum(&header, body.data) && parse_body(&body, entry) && !body.failed;
    return good ? SPOOL_PARSED : SPOOL_CORRUPT;
}
