#include "jvm/compiled_methods.h"

#include "common/line_builder.h"
#include "common/spool_writer.h"
#include "common/table.h"
#include "jvm/bytecodes.h"
#include "jvm/classes.h"
#include "jvm/code_cache.h"
#include "jvm/discards.h"
#include "jvm/method_layout.h"
#include "jvm/methods.h"
#include "jvm/vm_structs.h"
#include "recording/tier_layout.h"

#include <jvmticmlr.h>
#include <pthread.h>

enum { CACHED_METHOD_LIMIT = 20000, DEPTH_LIMIT = 256 };

/*
 * Loads come from the service thread, and from whichever thread asks for a replay. A JVMTI call may wait for a
 * safepoint while `names_lock` is held, and older JVMs post unloads during one, so unloads take only `sent_lock`.
 */
static pthread_mutex_t names_lock = PTHREAD_MUTEX_INITIALIZER, sent_lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t compilations;
/* These keep their memory from one load to the next. `names_lock` guards them. */
static struct line_builder lines;
static struct scratch body;
static _Atomic int64_t sent_from_compilers;
static struct table sent; /* This maps a code address to what was last sent for it. */

struct inline_chain_builder {
    jvmtiEnv *jvmti;
    JNIEnv *jni;
    /* These are the frames of the previous record, outermost first. Its neighbour shares most of them. */
    struct {
        jmethodID method;
        jint bci;
        uint32_t frame;
        bool was_innermost;
    } frames[DEPTH_LIMIT];
    int depth;
    bool wants_bytecodes;
};

static uint32_t index_in_table(struct line_encoder *encoder, struct table_entry *entry, const char *name,
                               const char *signature, const char *file)
{
    if (entry->compilation != compilations)
        *entry = (struct table_entry){.compilation = compilations,
                                      .index = line_encoder_add_method(encoder, name, signature, file)};
    return entry->index;
}

/* Returns the innermost of the one or two frames that stand for a bytecode. */
static uint32_t add_source_frames(struct line_encoder *encoder, uint32_t caller, struct method *method, jint bci)
{
    struct line_start start = method_line(method, bci);
    struct line_origin *origin = start.origin;
    if (!origin || start.call_line)
        caller = line_encoder_add_frame(
            encoder, caller, index_in_table(encoder, &method->entry, method->name, method->signature, method->file),
            origin ? start.call_line : start.line, bci);
    if (!origin)
        return caller;
    return line_encoder_add_frame(
        encoder, caller,
        index_in_table(encoder, &origin->entry, origin->name, start.call_line ? "" : method->signature, origin->file),
        start.line, bci);
}

static void send_layout_of_class(jvmtiEnv *jvmti, JNIEnv *jni, struct method *method)
{
    if (jni && !method->has_sent_layout)
        classes_send_layout(jvmti, jni, method->name, (size_t)(strstr(method->name, "::") - method->name));
    method->has_sent_layout |= jni != NULL;
}

static uint32_t add_frame(struct inline_chain_builder *builder, uint32_t caller, jmethodID id, jint bci,
                          bool is_innermost)
{
    struct method *method = methods_find(builder->jvmti, builder->jni, id, compilations);
    if (!method)
        return line_encoder_add_frame(&lines.encoder, caller,
                                      line_encoder_add_method(&lines.encoder, "[unloaded method]", "", ""), 0, bci);
    uint32_t frame = add_source_frames(&lines.encoder, caller, method, bci);
    if (builder->wants_bytecodes)
        send_layout_of_class(builder->jvmti, builder->jni, method);
    if (builder->wants_bytecodes && is_innermost)
        bytecodes_add(builder->jvmti, builder->jni, method, bci, &lines.encoder);
    return frame;
}

static uint32_t frame_for(struct inline_chain_builder *builder, const PCStackInfo *stack)
{
    uint32_t frame = 0;
    int depth = 0;
    for (; depth < stack->numstackframes && depth < DEPTH_LIMIT; depth++) {
        jmethodID method = stack->methods[stack->numstackframes - 1 - depth];
        jint bci = stack->bcis[stack->numstackframes - 1 - depth];
        bool is_innermost = depth == stack->numstackframes - 1;
        if (depth >= builder->depth || builder->frames[depth].method != method || builder->frames[depth].bci != bci ||
            (is_innermost && !builder->frames[depth].was_innermost)) {
            builder->frames[depth].was_innermost = is_innermost;
            builder->frames[depth].method = method;
            builder->frames[depth].bci = bci;
            builder->frames[depth].frame = add_frame(builder, frame, method, bci, is_innermost);
            builder->depth = depth + 1;
        }
        frame = builder->frames[depth].frame;
    }
    return frame;
}

/* The other tiers are most of the code, so this saves much. */
static bool deserves_evidence(const struct spool_load *load)
{
    return tier_is_final(load->tier);
}

static const jvmtiCompiledMethodLoadInlineRecord *inline_record_of(const struct compiled_method *compiled)
{
    const jvmtiCompiledMethodLoadRecordHeader *header = compiled->compile_info;
    while (header && header->kind != JVMTI_CMLR_INLINE_INFO)
        header = header->next;
    return (const jvmtiCompiledMethodLoadInlineRecord *)header;
}

static void add_lines(jvmtiEnv *jvmti, JNIEnv *jni, const struct compiled_method *compiled,
                      const struct spool_load *load)
{
    const jvmtiCompiledMethodLoadInlineRecord *record = inline_record_of(compiled);
    struct inline_chain_builder builder;
    builder.jvmti = jvmti;
    builder.jni = jni;
    line_builder_start(&lines);
    builder.depth = 0;
    builder.wants_bytecodes = deserves_evidence(load);
    /* A record's pc is where its instructions end. */
    size_t start = 0;
    for (jint i = 0; record && i < record->numpcs; i++) {
        size_t end = (uintptr_t)record->pcinfo[i].pc - (uintptr_t)compiled->code;
        if (end <= start || end > compiled->size)
            continue;
        line_encoder_add_range(&lines.encoder, (uint32_t)start, frame_for(&builder, &record->pcinfo[i]));
        start = end;
    }
    line_encoder_add_range(&lines.encoder, (uint32_t)start, 0);
    if (builder.wants_bytecodes)
        code_cache_add_faults(load, &lines.encoder);
    line_builder_finish(&lines, &body);
}

static enum code_producer producer_of(const struct spool_load *load)
{
    static const bool no = false;
    static const bool *uses_jvmci;
    if (!uses_jvmci) {
        uses_jvmci = vm_flag("UseJVMCICompiler");
        uses_jvmci = uses_jvmci ? uses_jvmci : &no;
    }
    if (load->flags & SPOOL_NATIVE_WRAPPER)
        return PRODUCER_STUB;
    if (!(load->flags & SPOOL_HAS_TIER))
        return PRODUCER_JIT;
    if (load->tier < TIER_C2)
        return PRODUCER_C1;
    return *uses_jvmci ? PRODUCER_JVMCI : PRODUCER_C2;
}

/* A replay repeats what was sent, and a queued event may follow its replay. */
static bool is_unsent(const struct compiled_method *compiled, const struct spool_load *load)
{
    uintptr_t identity = load->compile_id ? load->compile_id : (uintptr_t)compiled->method;
    pthread_mutex_lock(&sent_lock);
    bool is_new = table_get(&sent, load->address) != identity;
    if (is_new)
        table_set(&sent, load->address, identity);
    pthread_mutex_unlock(&sent_lock);
    return is_new;
}

void compiled_methods_send(jvmtiEnv *jvmti, JNIEnv *jni, const struct compiled_method *compiled)
{
    uint64_t time = spool_now();
    struct spool_load load = {
        .address = (uintptr_t)compiled->code, .size = compiled->size, .lateness = compiled->lateness};
    code_cache_describe(&load);
    if (!compiled->size || !is_unsent(compiled, &load))
        return;
    pthread_mutex_lock(&names_lock);
    compilations++;
    struct method *method = methods_find(jvmti, jni, compiled->method, compilations);
    /* C2 also compiles some native methods, as intrinsics. */
    if (load.flags & SPOOL_HAS_TIER ? load.tier == 0 : method && method->is_native)
        load.flags |= SPOOL_NATIVE_WRAPPER;
    if (compiled->predates_agent && !(load.flags & SPOOL_NATIVE_WRAPPER))
        load.flags |= SPOOL_COARSE_LINES;
    spool_begin_load(&body, &load, method ? method->name : "[unloaded method]", method ? method->signature : "",
                     producer_of(&load));
    add_lines(jvmti, jni, compiled, &load);
    if (method && deserves_evidence(&load)) {
        send_layout_of_class(jvmti, jni, method);
        classes_send_layouts_in(jvmti, jni, method->signature);
    }
    if (method)
        method_layout_offer_example(method, &load);
    if (method && load.tier)
        discards_check(jvmti, jni,
                       &(struct new_compilation){.load = &load,
                                                 .method = method,
                                                 .inlining = inline_record_of(compiled),
                                                 .time = time,
                                                 .number = compilations,
                                                 .is_old = compiled->is_old});
    methods_trim(jvmti, jni, CACHED_METHOD_LIMIT);
    spool_send_copy(SPOOL_LOAD, time, &body);
    scratch_clear(&body);
    pthread_mutex_unlock(&names_lock);
    sent_from_compilers += load.tier > 0;
}

int64_t compiled_methods_count(void)
{
    return sent_from_compilers;
}

void compiled_methods_forget(jvmtiEnv *jvmti, JNIEnv *jni)
{
    pthread_mutex_lock(&names_lock);
    methods_trim(jvmti, jni, 0);
    discards_forget();
    line_builder_free(&lines);
    scratch_free(&body);
    pthread_mutex_unlock(&names_lock);
    pthread_mutex_lock(&sent_lock);
    table_free(&sent);
    sent_from_compilers = 0;
    pthread_mutex_unlock(&sent_lock);
}

void compiled_methods_send_unload(jmethodID method, const void *code)
{
    pthread_mutex_lock(&sent_lock);
    if (table_get(&sent, (uintptr_t)code) == (uintptr_t)method)
        table_set(&sent, (uintptr_t)code, 0);
    pthread_mutex_unlock(&sent_lock);
    spool_send_unload(code);
}
