#include "jvm/discards.h"

#include "common/spool_writer.h"
#include "common/table.h"
#include "jvm/code_cache.h"
#include "jvm/losses.h"
#include "jvm/methods.h"
#include "jvm/trap_marks.h"
#include "jvm/vm_structs.h"
#include "recording/deoptimisation_layout.h"
#include "recording/tier_layout.h"

#include <stdlib.h>

enum { HELD_LIMIT = 16 << 20 };

/* One of the methods in a compilation, as it was then. Its marks follow. */
struct part {
    jmethodID id;
    const char *method;
    size_t marks_size;
};

/* The last compilation of a method, or of one of its loops. */
struct predecessor {
    struct predecessor *next; /* This is for another entry into the same method. */
    uint64_t entry, compile_id, tier;
    bool uses_call_site;
    bool was_gone; /* It had been thrown away before we heard of it, so its parts already show why. */
    size_t size;
    uint8_t parts[];
};

static struct table predecessors;
static size_t held;

struct explanation {
    enum deoptimisation_cause cause;
    const char *reason;
    jmethodID site;
    int bci;
    unsigned reason_count, bci_count;
};

void discards_prepare(void)
{
    trap_marks_prepare();
    if (vm_is_untested())
        losses_report(LOSS_OF_DISCARD_CAUSES);
}

static int java_version(jvmtiEnv *jvmti)
{
    jint version = 0;
    (*jvmti)->GetVersionNumber(jvmti, &version);
    return (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
}

/* Returns the Method, which is only to be compared, or NULL if its class is gone. */
static const char *read_marks(jvmtiEnv *jvmti, JNIEnv *jni, jmethodID id, struct scratch *marks)
{
    jclass owner;
    if (!jni || !id || (*jvmti)->GetMethodDeclaringClass(jvmti, id, &owner))
        return NULL;
    const char *method = *(const char *const *)id;
    trap_marks_add(method, marks);
    (*jni)->DeleteLocalRef(jni, owner);
    return method;
}

static void add_part(jvmtiEnv *jvmti, JNIEnv *jni, jmethodID id, struct scratch *parts)
{
    struct scratch marks = {0};
    struct part part = {.id = id, .method = read_marks(jvmti, jni, id, &marks)};
    part.marks_size = marks.size;
    if (part.method) {
        scratch_add(parts, &part, sizeof part);
        scratch_add_scratch(parts, &marks);
    }
    scratch_free(&marks);
}

/* Only C2's code has traps. One lies in the innermost method of a record. */
static void add_parts(jvmtiEnv *jvmti, JNIEnv *jni, const struct new_compilation *compilation, struct scratch *parts)
{
    add_part(jvmti, jni, compilation->method->id, parts);
    const jvmtiCompiledMethodLoadInlineRecord *record = compilation->inlining;
    struct table seen = {0};
    for (jint i = 0; compilation->load->tier == TIER_C2 && record && i < record->numpcs; i++) {
        jmethodID id = record->pcinfo[i].numstackframes > 0 ? record->pcinfo[i].methods[0] : NULL;
        if (id && id != compilation->method->id && !table_get(&seen, (uintptr_t)id) &&
            table_set(&seen, (uintptr_t)id, 1))
            add_part(jvmti, jni, id, parts);
    }
    table_free(&seen);
}

static bool holds(const uint8_t *marks, size_t size, uint32_t mark)
{
    for (size_t at = 0; at < size; at += sizeof mark)
        if (memcmp(marks + at, &mark, sizeof mark) == 0)
            return true;
    return false;
}

static void add_new_marks(struct explanation *why, const struct part *part, const uint8_t *before,
                          const struct scratch *now)
{
    for (size_t at = 0; at < now->size; at += sizeof(uint32_t)) {
        uint32_t mark;
        memcpy(&mark, now->data + at, sizeof mark);
        if (holds(before, part->marks_size, mark))
            continue;
        if (trap_mark_bci(mark) >= 0) {
            why->bci = trap_mark_bci(mark);
            why->bci_count++;
        } else {
            why->reason = trap_mark_reason(mark);
            why->site = part->id;
            why->reason_count++;
        }
    }
}

static struct explanation explain(jvmtiEnv *jvmti, JNIEnv *jni, const struct predecessor *old)
{
    struct explanation why = {0};
    struct scratch marks = {0};
    struct part part;
    bool was_redefined = false;
    for (size_t at = 0; at < old->size; at += sizeof part + part.marks_size) {
        memcpy(&part, old->parts + at, sizeof part);
        marks.size = 0;
        const char *method = read_marks(jvmti, jni, part.id, &marks);
        was_redefined |= method && method != part.method;
        if (old->tier == TIER_C2 && !marks.failed)
            add_new_marks(&why, &part, old->parts + at + sizeof part, &marks);
    }
    scratch_free(&marks);
    if (was_redefined)
        return (struct explanation){.cause = CAUSE_REDEFINED};
    if (!why.reason_count || old->was_gone)
        return (struct explanation){.cause =
                                        old->uses_call_site && !why.reason_count ? CAUSE_CALL_SITE : CAUSE_UNKNOWN};
    /* Other compilations share these profiles, so of several traps any may have been this one's. */
    if (why.reason_count > 1)
        return (struct explanation){.cause = CAUSE_TRAP};
    why.cause = CAUSE_TRAP;
    return why;
}

static void send(jvmtiEnv *jvmti, JNIEnv *jni, const struct new_compilation *compilation, const struct predecessor *old)
{
    struct explanation why = explain(jvmti, jni, old);
    /* Code that only gathers a profile is also compiled again in the ordinary course of things. */
    if (why.cause == CAUSE_UNKNOWN && !tier_is_final(old->tier))
        return;
    const struct method *site = methods_find(jvmti, jni, why.site, compilation->number), *method = compilation->method;
    struct spool_discard discard = {
        .compile_id = old->compile_id, .tier = old->tier, .entry = old->entry, .cause = why.cause};
    if (site && why.bci_count == 1) {
        struct line_start start = method_line(site, why.bci);
        discard.site_line = start.origin ? start.call_line : start.line;
        discard.site_bytecode = (uint64_t)why.bci + 1;
    }
    struct scratch body = {0};
    scratch_add(&body, &discard, sizeof discard);
    const char *const texts[] = {method->name, method->signature,      method->file,
                                 why.reason,   site ? site->name : "", site ? site->file : ""};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        scratch_add_string(&body, texts[i]);
    spool_send(SPOOL_DISCARD, compilation->time, &body);
}

static struct predecessor *remember(jvmtiEnv *jvmti, JNIEnv *jni, const struct new_compilation *compilation)
{
    const struct spool_load *load = compilation->load;
    struct scratch parts = {0};
    /* Nothing could confirm that a jmethodID still points at a pointer to its Method, or how dependencies are packed.
     */
    bool is_readable = !vm_is_untested();
    if (is_readable)
        add_parts(jvmti, jni, compilation, &parts);
    size_t size = parts.failed ? 0 : parts.size;
    struct predecessor *new = malloc(sizeof *new + size);
    if (new) {
        *new =
            (struct predecessor){.compile_id = load->compile_id,
                                 .tier = load->tier,
                                 .uses_call_site = is_readable && code_cache_uses_call_site(load, java_version(jvmti)),
                                 .was_gone = code_cache_is_retired(load),
                                 .size = size};
        if (size)
            memcpy(new->parts, parts.data, size);
    }
    scratch_free(&parts);
    return new;
}

void discards_check(jvmtiEnv *jvmti, JNIEnv *jni, const struct new_compilation *compilation)
{
    const struct spool_load *load = compilation->load;
    if (held > HELD_LIMIT)
        discards_forget();
    uintptr_t key = (uintptr_t)compilation->method->id;
    uint64_t entry = load->flags & SPOOL_OSR ? load->osr_bci + 1 : 0;
    struct predecessor *first = (struct predecessor *)table_get(&predecessors, key), **link = &first;
    while (*link && (*link)->entry != entry)
        link = &(*link)->next;
    struct predecessor *old = *link;
    /* A replay has no order. */
    if (old && old->compile_id >= load->compile_id)
        return;
    if (old && !compilation->is_old && (old->tier == TIER_C2 || old->tier == load->tier))
        send(jvmti, jni, compilation, old);
    struct predecessor *new = remember(jvmti, jni, compilation);
    if (!new)
        return;
    new->entry = entry;
    new->next = old ? old->next : NULL;
    *link = new;
    if (link == &first && !table_set(&predecessors, key, (uintptr_t) new)) {
        free(new);
        return;
    }
    held += sizeof *new + new->size - (old ? sizeof *old + old->size : 0);
    free(old);
}

void discards_forget(void)
{
    for (size_t i = 0; i < predecessors.capacity; i++)
        for (struct predecessor *each = (struct predecessor *)predecessors.slots[i].value, *next; each; each = next) {
            next = each->next;
            free(each);
        }
    table_free(&predecessors);
    held = 0;
}
