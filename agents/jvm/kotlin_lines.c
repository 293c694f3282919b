#include "jvm/kotlin_lines.h"

#include "common/spool_writer.h"
#include "formats/java_text_layout.h"
#include "formats/source_map.h"
#include "jvm/classes.h"
#include "jvm/defined_maps.h"
#include "jvm/java_text.h"

#include <stdlib.h>
#include <string.h>

static bool is_kotlin(const struct method *method)
{
    const char *ending = strrchr(method->file, '.');
    return ending && (strcmp(ending, ".kt") == 0 || strcmp(ending, ".kts") == 0);
}

/* Returns the method's origin with this name and file, which is added if it is new; or NULL if there is no memory. */
static struct line_origin *origin_for(struct method *method, const struct mapped_line *mapped)
{
    struct scratch texts = {0};
    if (mapped->call_line) {
        java_text_add(&texts, mapped->class_name.start, mapped->class_name.length, true);
        scratch_add_string(&texts, KOTLIN_INLINE_NAME);
    } else {
        scratch_add_string(&texts, method->name);
    }
    size_t name_size = texts.size;
    java_text_add(&texts, mapped->file.start, mapped->file.length, false);
    scratch_add(&texts, "", 1);
    struct line_origin *origin = texts.failed ? NULL : method->origins;
    while (origin &&
           (strcmp(origin->name, (char *)texts.data) != 0 || strcmp(origin->file, (char *)texts.data + name_size) != 0))
        origin = origin->next;
    if (!origin && !texts.failed && (origin = malloc(sizeof *origin + texts.size))) {
        *origin = (struct line_origin){.next = method->origins, .file = origin->name + name_size};
        memcpy(origin->name, texts.data, texts.size);
        method->origins = origin;
    }
    scratch_free(&texts);
    return origin;
}

static void correct_line(struct method *method, struct text_span map, struct line_start *start)
{
    struct mapped_line mapped = {0};
    if (!source_map_find(map, start->line, &mapped) || !mapped.line) {
        start->line = mapped.call_line;
        return;
    }
    bool is_own_file =
        strlen(method->file) == mapped.file.length && memcmp(method->file, mapped.file.start, mapped.file.length) == 0;
    bool is_own_line = is_own_file && !mapped.call_line;
    start->origin = is_own_line ? NULL : origin_for(method, &mapped);
    start->line = is_own_line || start->origin ? mapped.line : mapped.call_line;
    start->call_line = start->origin ? mapped.call_line : 0;
}

/*
 * A JVM drops the map of a class that it loads while it has no agent. Since Kotlin 1.8, an annotation repeats the map,
 * and so it is in the constant pool too.
 */
static struct text_span map_in_pool(jvmtiEnv *jvmti, JNIEnv *jni, const struct method *method)
{
    static bool has_warned;
    const struct constant_pool *pool = classes_find_pool(jvmti, jni, method->id);
    struct text_span map = {0};
    size_t unused;
    map.start = pool ? constant_pool_find_text(pool, "SMAP\n", &map.length) : NULL;
    /* Kotlin marks the body of an inline function with a local variable of such a name. */
    if (!source_map_is_kotlins(map) && pool && !has_warned && constant_pool_find_text(pool, "$i$f$", &unused)) {
        has_warned = true;
        spool_send_diagnostic("coarse-debug-info", "Some Kotlin classes have no source map, so the code of inline "
                                                   "functions has line numbers past the end of their "
                                                   "caller's file. Either a tool has stripped the maps, or Kotlin "
                                                   "before 1.8 built the classes and hotasm attached "
                                                   "after they were loaded. Start the program under hotasm.");
    }
    return map;
}

void kotlin_lines_correct(jvmtiEnv *jvmti, JNIEnv *jni, jclass owner, struct method *method)
{
    if (!is_kotlin(method) || !method->line_count)
        return;
    char *extension = NULL;
    (*jvmti)->GetSourceDebugExtension(jvmti, owner, &extension);
    struct text_span map = {.start = extension, .length = extension ? strlen(extension) : 0};
    if (!map.length && !method->class_version)
        map = defined_maps_find(jvmti, jni, owner);
    if (!map.length)
        map = map_in_pool(jvmti, jni, method);
    if (source_map_is_kotlins(map))
        for (uint32_t i = 0; i < method->line_count; i++)
            correct_line(method, map, &method->lines[i]);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)extension);
}
