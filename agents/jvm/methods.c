#include "jvm/methods.h"

#include "common/table.h"
#include "jvm/class_version.h"
#include "jvm/classes.h"
#include "jvm/java_text.h"
#include "jvm/kotlin_lines.h"

#include <stdlib.h>
#include <string.h>

static struct table cache;

/* The JVM's entries need not be in order, though they nearly always are. */
static void add_line(struct method *method, jvmtiLineNumberEntry entry)
{
    uint32_t at = method->line_count;
    while (at && method->lines[at - 1].bci > entry.start_location)
        at--;
    if (at && method->lines[at - 1].bci == entry.start_location)
        return;
    memmove(&method->lines[at + 1], &method->lines[at], (method->line_count++ - at) * sizeof *method->lines);
    method->lines[at] = (struct line_start){.bci = (jint)entry.start_location, .line = (uint32_t)entry.line_number};
}

/* One allocation holds all that is read together: the method, room for its lines, then its strings. */
static struct method *method_new(const char *class_signature, const char *name, const char *signature, const char *file,
                                 size_t line_count)
{
    struct scratch texts = {0};
    java_text_add_class(&texts, class_signature);
    scratch_add(&texts, "::", 2);
    java_text_add_string(&texts, name);
    java_text_add_string(&texts, signature);
    java_text_add_string(&texts, file);
    struct method *method =
        texts.failed ? NULL : calloc(1, sizeof *method + line_count * sizeof *method->lines + texts.size);
    if (method) {
        method->name = memcpy(method->lines + line_count, texts.data, texts.size);
        method->signature = method->name + strlen(method->name) + 1;
        method->file = method->signature + strlen(method->signature) + 1;
    }
    scratch_free(&texts);
    return method;
}

/* Compilers file the bridges and accessors that they make up under the line of the class, which is not theirs. */
static bool is_made_up_forwarder(jvmtiEnv *jvmti, jmethodID id, const char *name)
{
    enum { ACC_BRIDGE = 0x40 };
    jint modifiers = 0;
    return !strncmp(name, "access$", strlen("access$")) ||
           (!(*jvmti)->GetMethodModifiers(jvmti, id, &modifiers) && modifiers & ACC_BRIDGE);
}

static struct method *resolve(jvmtiEnv *jvmti, JNIEnv *jni, jmethodID id)
{
    jclass owner = NULL;
    char *texts[4] = {0}, **class_signature = &texts[0], **name = &texts[1], **signature = &texts[2],
         **file = &texts[3];
    struct method *method = NULL;
    jvmtiLineNumberEntry *lines = NULL;
    jint line_count = 0;
    jvmtiError error = JVMTI_ERROR_NONE;
    jint class_version = 0;
    if (!(*jvmti)->GetMethodDeclaringClass(jvmti, id, &owner) &&
        !(*jvmti)->GetClassSignature(jvmti, owner, class_signature, NULL) &&
        !(*jvmti)->GetMethodName(jvmti, id, name, signature, NULL)) {
        class_version = class_version_of(jni, owner);
        (*jvmti)->GetSourceFileName(jvmti, owner, file);
        error = (*jvmti)->GetLineNumberTable(jvmti, id, &line_count, &lines);
        line_count = is_made_up_forwarder(jvmti, id, *name) ? 0 : line_count;
        method = method_new(*class_signature, *name, *signature, *file, lines ? (size_t)line_count : 0);
    }
    if (method) {
        method->id = id;
        method->class_version = class_version;
        method->is_native = error == JVMTI_ERROR_NATIVE_METHOD;
        for (jint i = 0; lines && i < line_count; i++)
            add_line(method, lines[i]);
        kotlin_lines_correct(jvmti, jni, owner, method);
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)lines);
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
    (*jvmti)->Deallocate(jvmti, method->bytecodes);
    for (struct line_origin *origin = method->origins, *next; origin; origin = next) {
        next = origin->next;
        free(origin);
    }
    free(method);
}

static bool is_outdated(jvmtiEnv *jvmti, JNIEnv *jni, const struct method *method)
{
    jclass owner;
    if (!jni || (*jvmti)->GetMethodDeclaringClass(jvmti, method->id, &owner))
        return false;
    bool differs = class_version_of(jni, owner) != method->class_version;
    (*jni)->DeleteLocalRef(jni, owner);
    return differs;
}

struct method *methods_find(jvmtiEnv *jvmti, JNIEnv *jni, jmethodID id, uint64_t compilation)
{
    struct method *known = (struct method *)table_get(&cache, (uintptr_t)id);
    if (!id || (known && known->checked_in == compilation))
        return known;
    struct method *method = known && !is_outdated(jvmti, jni, known) ? known : resolve(jvmti, jni, id);
    if (method != known && (!method || !table_set(&cache, (uintptr_t)id, (uintptr_t)method))) {
        method_free(jvmti, method);
        return NULL;
    }
    if (method != known)
        method_free(jvmti, known);
    if (method)
        method->checked_in = compilation;
    return method;
}

struct line_start method_line(const struct method *method, jint bci)
{
    bci = bci < 0 ? 0 : bci; /* A negative index is the method's entry. */
    uint32_t begun = 0;
    for (uint32_t high = method->line_count; begun < high;) {
        uint32_t middle = begun + (high - begun) / 2;
        if (method->lines[middle].bci <= bci)
            begun = middle + 1;
        else
            high = middle;
    }
    return begun ? method->lines[begun - 1] : (struct line_start){0};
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
