#include "jvm/methods.h"

#include "common/table.h"
#include "jvm/classes.h"
#include "jvm/java_text.h"

#include <stdlib.h>
#include <string.h>

static struct table cache;

/* One allocation: the method, then its strings. */
static struct method *method_new(const char *class_signature, const char *name, const char *signature, const char *file)
{
    struct scratch all = {0};
    scratch_add(&all, &(struct method){0}, sizeof(struct method));
    java_text_add_class(&all, class_signature);
    scratch_add(&all, "::", 2);
    java_text_add_string(&all, name);
    java_text_add_string(&all, signature);
    java_text_add_string(&all, file);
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
        method->id = id;
        method->is_native = error == JVMTI_ERROR_NATIVE_METHOD;
        method->has_ordered_lines = method->lines;
        for (jint i = 1; method->has_ordered_lines && i < method->line_count; i++)
            method->has_ordered_lines = method->lines[i - 1].start_location < method->lines[i].start_location;
    }
    for (size_t i = 0; i < 4; i++)
        (*jvmti)->Deallocate(jvmti, (unsigned char *)texts[i]);
    if (owner && jni)
        (*jni)->DeleteLocalRef(jni, owner);
    return method;
}

static void method_free(jvmtiEnv *jvmti, struct method *method)
{
    if (!method)
        return;
    (*jvmti)->Deallocate(jvmti, (unsigned char *)method->lines);
    (*jvmti)->Deallocate(jvmti, method->bytecodes);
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

static uint32_t ordered_line(const struct method *method, jint bci)
{
    jint begun = 0;
    for (jint high = method->line_count; begun < high;) {
        jint middle = begun + (high - begun) / 2;
        if (method->lines[middle].start_location <= bci)
            begun = middle + 1;
        else
            high = middle;
    }
    return begun ? (uint32_t)method->lines[begun - 1].line_number : 0;
}

uint32_t method_line(const struct method *method, jint bci)
{
    bci = bci < 0 ? 0 : bci; /* A negative index is the method's entry. */
    if (method->has_ordered_lines)
        return ordered_line(method, bci);
    const jvmtiLineNumberEntry *best = NULL;
    for (const jvmtiLineNumberEntry *entry = method->lines; entry && entry < method->lines + method->line_count;
         entry++)
        if (entry->start_location <= bci && (!best || entry->start_location > best->start_location))
            best = entry;
    return best ? (uint32_t)best->line_number : 0;
}

void methods_trim(jvmtiEnv *jvmti, JNIEnv *jni, size_t limit)
{
    if (limit && cache.count <= limit)
        return;
    for (size_t i = 0; i < cache.capacity; i++)
        method_free(jvmti, (struct method *)cache.slots[i].value);
    table_free(&cache);
    classes_trim(jvmti, jni, !limit);
}
