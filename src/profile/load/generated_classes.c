#include "profile/load/generated_classes.h"

#include "base/text.h"
#include "profile/model/generated_names.h"
#include "recording/line_table.h"
#include "recording/references.h"
#include "recording/remarks.h"

#include <ctype.h>

/* A bytecode names the method as it is declared, and an inlined frame only what ran for some receiver. */
enum evidence { FROM_INLINING, FROM_BYTECODE, EVIDENCE_COUNT };

/* One generated class of one process. */
struct seen_class {
    enum generated_class kind;
    const char *targets[EVIDENCE_COUNT];
    bool has_several[EVIDENCE_COUNT];
    bool has_twin; /* Without its number, it could not be told from another class of its process. */
};

struct seen_method {
    uint64_t pid;
    const char *name;
    struct seen_class *owner;
};

struct renamer {
    struct arena *names; /* This is the store's. */
    struct arena arena;
    struct map classes, listed_methods;
    VECTOR(struct seen_method) methods;
};

/*
 * A counter is unique only among the classes of one kind, so the key starts with the end of the word before it. It
 * leaves out what follows a lambda's counter, since before JDK 15 an interpreted method's name lacks that.
 */
static uint64_t key_of(const char *name, struct made_up_part part)
{
    size_t start = part.start - MIN(part.start, strlen("dAccessor"));
    size_t end = name[part.start] == '$' ? part.start + strspn(name + part.start, "$0123456789") : part.end;
    return hash_bytes(name + start, MIN(end, part.end) - start);
}

static struct seen_class *note_method(struct renamer *renamer, uint64_t pid, const char *name)
{
    struct made_up_part part;
    if (!name || !made_up_part_find(name, 0, &part))
        return NULL;
    struct seen_class *owner = map_get_pointer(&renamer->classes, pid, key_of(name, part));
    if (!owner) {
        owner = arena_copy(&renamer->arena, &(struct seen_class){.kind = part.kind}, sizeof *owner);
        map_set_pointer(&renamer->classes, pid, key_of(name, part), owner);
    }
    name = arena_intern(&renamer->arena, name);
    if (!map_get(&renamer->listed_methods, pid, (uintptr_t)name))
        vector_push(&renamer->methods, {.pid = pid, .name = name, .owner = owner});
    map_set(&renamer->listed_methods, pid, (uintptr_t)name, 1);
    return owner;
}

static void note_call(struct renamer *renamer, struct seen_class *owner, const char *caller, const char *callee,
                      enum evidence evidence)
{
    if (!owner || owner->kind != CLASS_FORWARDS || !is_forwarded_call(caller, callee))
        return;
    callee = name_across_runs(&renamer->arena, callee);
    owner->has_several[evidence] |= owner->targets[evidence] && owner->targets[evidence] != callee;
    owner->targets[evidence] = callee;
}

static void note_code(struct renamer *renamer, const struct stored_code *code)
{
    uint64_t pid = code->record.pid;
    AUTO(line_table_free) struct line_table lines = {0};
    line_table_decode(code->lines, &lines);
    note_method(renamer, pid, code->record.name);
    AUTO_FREE struct seen_class **owners = memory_zeroed(lines.methods.count, sizeof *owners);
    const struct line_method *methods = lines.methods.items;
    for (size_t i = 0; i < lines.methods.count; i++)
        owners[i] = note_method(renamer, pid, methods[i].name);
    vector_each (frame, &lines.frames) {
        if (frame->bytecode && frame->detail && text_starts_with(frame->bytecode, "invoke"))
            note_call(renamer, owners[frame->method], methods[frame->method].name, frame->detail, FROM_BYTECODE);
        if (frame->caller == NO_FRAME)
            continue;
        uint32_t caller = lines.frames.items[frame->caller].method;
        note_call(renamer, owners[caller], methods[caller].name, methods[frame->method].name, FROM_INLINING);
    }
}

static const char *target_of(const struct seen_class *class)
{
    enum evidence best = class->targets[FROM_BYTECODE] ? FROM_BYTECODE : FROM_INLINING;
    return class->has_several[best] ? NULL : class->targets[best];
}

static void find_twins(struct renamer *renamer)
{
    AUTO(map_free) struct map owners = {0};
    vector_each (method, &renamer->methods) {
        if (method->owner->kind == CLASS_PLUMBING || target_of(method->owner))
            continue;
        uintptr_t general = (uintptr_t)name_across_runs(&renamer->arena, method->name);
        struct seen_class *other = map_get_pointer(&owners, method->pid, general);
        if (other && other != method->owner)
            other->has_twin = method->owner->has_twin = true;
        map_set_pointer(&owners, method->pid, general, method->owner);
    }
}

/* Appends "/lambda$main$0" for a method of the host, whose name `out` starts with, and else "/String#length". */
static void add_target(struct buffer *out, const char *target)
{
    const char *end = strstr(target, "::"), *method = end + strlen("::");
    size_t length = (size_t)(end - target);
    const char *simple = text_skip_package(target, length);
    bool is_hosts = strncmp(buffer_text(out), target, length) == 0 && text_equal(buffer_text(out) + length, "$$Lambda");
    buffer_printf(out, "/%.*s%s%s", is_hosts ? 0 : (int)(end - simple), simple, is_hosts ? "" : "#",
                  text_equal(method, "<init>") ? "new" : method);
}

/* Returns `name` itself if it stays, and else a name that is interned in the store. */
static const char *rename_in(struct renamer *renamer, uint64_t pid, const char *name)
{
    AUTO(buffer_free) struct buffer out = {0};
    size_t done = 0;
    for (struct made_up_part part; name && made_up_part_find(name, done, &part); done = part.end) {
        const struct seen_class *class = map_get_pointer(&renamer->classes, pid, key_of(name, part));
        /* A bare counter would pass for the same class in another JVM, where it is not. */
        bool is_kept = class && class->has_twin && !isdigit((unsigned char)name[part.start]);
        buffer_add(&out, name + done, (is_kept ? part.end : part.start) - done);
        if (class && target_of(class))
            add_target(&out, target_of(class));
    }
    if (!done)
        return name;
    buffer_print(&out, name + done);
    /* A name that is nothing but a made-up part must not vanish. */
    return !out.size || text_equal(buffer_text(&out), name) ? name : arena_intern(renamer->names, buffer_text(&out));
}

static void replace_bytes(struct renamer *renamer, struct bytes *old, const struct buffer *new)
{
    if (new->size && !bytes_equal(*old, buffer_bytes(new)))
        *old = (struct bytes){.data = arena_copy(renamer->names, new->data, new->size), .size = new->size};
}

static void rename_lines(struct renamer *renamer, struct stored_code *code)
{
    uint64_t pid = code->record.pid;
    AUTO(line_table_free) struct line_table lines = {0};
    if (!line_table_decode(code->lines, &lines))
        return;
    vector_each (method, &lines.methods) {
        method->name = rename_in(renamer, pid, method->name);
        method->signature = rename_in(renamer, pid, method->signature);
    }
    /* A class that keeps its number must still find its own fields by it. */
    vector_each (frame, &lines.frames)
        if (!made_up_part_find(lines.methods.items[frame->method].name, 0, &(struct made_up_part){0}))
            frame->detail = rename_in(renamer, pid, frame->detail);
    AUTO(buffer_free) struct buffer encoded = {0};
    line_table_encode(&encoded, &lines);
    replace_bytes(renamer, &code->lines, &encoded);
}

static void rename_call_targets(struct renamer *renamer, struct stored_code *code)
{
    AUTO(buffer_free) struct buffer encoded = {0};
    for (struct cursor cursor = cursor_over(code->bytes.references); cursor_left(&cursor);) {
        uint64_t address = cursor_varint(&cursor);
        references_add(&encoded, address, rename_in(renamer, code->record.pid, name_decode(&cursor)));
    }
    replace_bytes(renamer, &code->bytes.references, &encoded);
    AUTO(vector_free) remark_vector remarks = {0};
    remarks_decode(code->remarks, &remarks);
    encoded.size = 0;
    vector_each (remark, &remarks) {
        if (remark->kind >= REMARK_TARGET)
            remark->text = rename_in(renamer, code->record.pid, remark->text);
        remarks_add(&encoded, *remark);
    }
    replace_bytes(renamer, &code->remarks, &encoded);
}

static void rename_layouts(struct renamer *renamer, uint64_t pid, struct runtime *runtime)
{
    AUTO(vector_free) VECTOR(struct class_layout) renamed = {0};
    const struct class_layout *layout;
    for (size_t at = 0; (layout = map_next_pointer(&runtime->classes, &at));) {
        struct class_layout copy = *layout;
        if ((copy.name = rename_in(renamer, pid, layout->name)) != layout->name)
            vector_push(&renamed, copy);
    }
    vector_each (copy, &renamed)
        runtime_add_layout(runtime, renamer->names, *copy);
}

static bool is_generated(const struct stored_code *code)
{
    return !code->record.module || code->record.producer_name;
}

static bool has_several_jvms(const struct loaded_recording *recording)
{
    const struct code_record *first = NULL;
    vector_each (code, &recording->codes) {
        const struct code_record *record = &(*code)->record;
        if (!is_generated(*code) || !record->name || (first && record->pid == first->pid) ||
            !(record->flags & CODE_HAS_TIER || made_up_part_find(record->name, 0, &(struct made_up_part){0})))
            continue;
        if (first)
            return true;
        first = record;
    }
    return false;
}

void generated_classes_rename(struct loaded_recording *recording, bool joins_other_runs)
{
    if (!joins_other_runs && !has_several_jvms(recording))
        return;
    struct renamer renamer = {.names = &recording->store->arena};
    vector_each (code, &recording->codes)
        if (is_generated(*code))
            note_code(&renamer, *code);
    find_twins(&renamer);
    vector_each (code, &recording->codes) {
        struct code_record *record = &(*code)->record;
        if (!is_generated(*code))
            continue;
        record->name = rename_in(&renamer, record->pid, record->name);
        record->signature = rename_in(&renamer, record->pid, record->signature);
        rename_lines(&renamer, *code);
        rename_call_targets(&renamer, *code);
    }
    vector_each (name, &recording->names)
        name->text = rename_in(&renamer, name->pid, name->text);
    vector_each (each, &recording->deoptimisations) {
        const char **names[] = {&each->method, &each->signature, &each->site_method, &each->reason};
        for (size_t i = 0; i < COUNT_OF(names); i++)
            *names[i] = rename_in(&renamer, each->pid, *names[i]);
    }
    vector_each (refusal, &recording->refusals) {
        refusal->method = rename_in(&renamer, refusal->pid, refusal->method);
        refusal->signature = rename_in(&renamer, refusal->pid, refusal->signature);
    }
    const struct map *runtimes = &recording->runtimes_by_pid;
    for (size_t i = 0; i < runtimes->capacity; i++)
        if (runtimes->entries[i].value)
            rename_layouts(&renamer, runtimes->entries[i].first,
                           map_get_pointer(runtimes, runtimes->entries[i].first, 0));
    vector_free(&renamer.methods);
    map_free(&renamer.listed_methods);
    map_free(&renamer.classes);
    arena_free(&renamer.arena);
}
