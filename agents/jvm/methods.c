#include "jvm/methods.h"

#include "common/scratch.h"
#include "common/table.h"

#include <stdlib.h>
#include <string.h>

static struct table cache;

/* JVMTI writes a character beyond U+FFFF as two three-byte surrogates. */
static void add_utf8(struct scratch *out, const char *text, size_t length, bool is_class)
{
    for (const uint8_t *at = (const uint8_t *)text, *end = at + length; at < end; at++) {
        if (end - at >= 6 && at[0] == 0xed && (at[1] & 0xf0) == 0xa0 && at[3] == 0xed && (at[4] & 0xf0) == 0xb0) {
            uint32_t point =
                0x10000 + ((at[1] & 0xfU) << 16 | (at[2] & 0x3fU) << 10 | (at[4] & 0xfU) << 6 | (at[5] & 0x3fU));
            const uint8_t bytes[] = {(uint8_t)(0xf0 | point >> 18), 0x80 | (point >> 12 & 0x3f),
                                     0x80 | (point >> 6 & 0x3f), 0x80 | (point & 0x3f)};
            scratch_add(out, bytes, sizeof bytes);
            at += 5;
        } else if (is_class && (*at == '/' || *at == '.')) {
            /* As Class.getName has it: a hidden class's suffix follows a slash. */
            scratch_add(out, *at == '/' ? "." : "/", 1);
        } else {
            scratch_add(out, at, 1);
        }
    }
}

static void add_text(struct scratch *out, const char *text)
{
    add_utf8(out, text, text ? strlen(text) : 0, false);
    scratch_add(out, "", 1);
}

/* One allocation: the method, then its strings. */
static struct method *method_new(const char *class_signature, const char *name, const char *signature, const char *file)
{
    struct scratch all = {0};
    scratch_add(&all, &(struct method){0}, sizeof(struct method));
    size_t length = strlen(class_signature), wrapped = length > 2 && *class_signature == 'L';
    add_utf8(&all, class_signature + wrapped, length - 2 * wrapped, true);
    scratch_add(&all, "::", 2);
    add_text(&all, name);
    add_text(&all, signature);
    add_text(&all, file);
    struct method *method = all.failed ? NULL : malloc(all.size);
    if (method) {
        memcpy(method, all.data, all.size);
        method->name = (const char *)(method + 1);
        method->signature = method->name + strlen(method->name) + 1;
        method->file = method->signature + strlen(method->signature) + 1;
    }
    scratch_free(&all);
    return method;
}

static struct method *resolve(jvmtiEnv *jvmti, JNIEnv *jni, jmethodID id)
{
    jclass owner = NULL;
    char *texts[4] = {0}, **class_signature = &texts[0], **name = &texts[1], **signature = &texts[2],
         **file = &texts[3];
    struct method *method = NULL;
    if (!(*jvmti)->GetMethodDeclaringClass(jvmti, id, &owner) &&
        !(*jvmti)->GetClassSignature(jvmti, owner, class_signature, NULL) &&
        !(*jvmti)->GetMethodName(jvmti, id, name, signature, NULL)) {
        (*jvmti)->GetSourceFileName(jvmti, owner, file);
        method = method_new(*class_signature, *name, *signature, *file);
    }
    if (method) {
        jvmtiError error = (*jvmti)->GetLineNumberTable(jvmti, id, &method->line_count, &method->lines);
        method->is_native = error == JVMTI_ERROR_NATIVE_METHOD;
    }
    for (size_t i = 0; i < 4; i++)
        (*jvmti)->Deallocate(jvmti, (unsigned char *)texts[i]);
    if (owner && jni)
        (*jni)->DeleteLocalRef(jni, owner);
    return method;
}

static void method_free(jvmtiEnv *jvmti, struct method *method)
{
    if (method)
        (*jvmti)->Deallocate(jvmti, (unsigned char *)method->lines);
    free(method);
}

struct method *methods_find(jvmtiEnv *jvmti, JNIEnv *jni, jmethodID id)
{
    struct method *method = (struct method *)table_get(&cache, (uintptr_t)id);
    if (method || !id)
        return method;
    method = resolve(jvmti, jni, id);
    if (method && table_set(&cache, (uintptr_t)id, (uintptr_t)method))
        return method;
    method_free(jvmti, method);
    return NULL;
}

uint32_t method_line(const struct method *method, jint bci)
{
    /* The entries need not be in order. A negative index is the method's entry. */
    const jvmtiLineNumberEntry *best = NULL;
    for (const jvmtiLineNumberEntry *entry = method->lines; entry && entry < method->lines + method->line_count;
         entry++)
        if (entry->start_location <= (bci < 0 ? 0 : bci) && (!best || entry->start_location > best->start_location))
            best = entry;
    return best ? (uint32_t)best->line_number : 0;
}

void methods_trim(jvmtiEnv *jvmti, size_t limit)
{
    if (cache.count <= limit)
        return;
    for (size_t i = 0; i < cache.capacity; i++)
        method_free(jvmti, (struct method *)cache.slots[i].value);
    table_free(&cache);
}
