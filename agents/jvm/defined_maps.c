#include "jvm/defined_maps.h"

#include "common/table.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define MAP_START "SMAP\n"
#define POOL_COPY_ANNOTATION "Lkotlin/jvm/internal/SourceDebugExtension;"

enum { MEMORY_LIMIT = 32 << 20, LENGTH_SIZE = 4 };

struct defined_map {
    jweak owner;
    struct defined_map *namesake;
    size_t length;
    char text[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct table by_name;
static size_t memory_used;

/* An attribute's text comes right after its length, which has four bytes. */
static struct text_span find_attribute(const uint8_t *class_file, size_t size)
{
    const uint8_t *end = class_file + size;
    for (const uint8_t *at = class_file + LENGTH_SIZE;
         at < end && (at = memmem(at, (size_t)(end - at), MAP_START, strlen(MAP_START))); at++) {
        struct text_span map = {.start = (const char *)at};
        for (const uint8_t *byte = at - LENGTH_SIZE; byte < at; byte++)
            map.length = map.length << 8 | *byte;
        if (map.length <= (size_t)(end - at) && source_map_is_kotlins(map))
            return map;
    }
    return (struct text_span){0};
}

/* An identity hash would change those that the program's own objects get. */
static uintptr_t key_of(jvmtiEnv *jvmti, jclass handle)
{
    char *signature;
    uintptr_t key = 0;
    if ((*jvmti)->GetClassSignature(jvmti, handle, &signature, NULL) == JVMTI_ERROR_NONE) {
        for (const char *at = signature; *at; at++)
            key = key * 1000003 + (uint8_t)*at;
        (*jvmti)->Deallocate(jvmti, (unsigned char *)signature);
    }
    return key | 1;
}

void defined_maps_add(jvmtiEnv *jvmti, JNIEnv *jni, jclass defined, const uint8_t *class_file, size_t size)
{
    struct text_span map = size > LENGTH_SIZE ? find_attribute(class_file, size) : (struct text_span){0};
    if (!map.length || memmem(class_file, size, POOL_COPY_ANNOTATION, strlen(POOL_COPY_ANNOTATION)))
        return;
    uintptr_t key = key_of(jvmti, defined);
    jweak owner = (*jni)->NewWeakGlobalRef(jni, defined);
    pthread_mutex_lock(&lock);
    struct defined_map *first = (struct defined_map *)table_get(&by_name, key);
    struct defined_map *added = memory_used + map.length <= MEMORY_LIMIT ? malloc(sizeof *added + map.length) : NULL;
    bool is_kept = added && table_set(&by_name, key, (uintptr_t)added);
    if (is_kept) {
        *added = (struct defined_map){.owner = owner, .namesake = first, .length = map.length};
        memcpy(added->text, map.start, map.length);
        memory_used += sizeof *added + map.length;
    } else {
        free(added);
    }
    pthread_mutex_unlock(&lock);
    if (!is_kept)
        (*jni)->DeleteWeakGlobalRef(jni, owner);
}

struct text_span defined_maps_find(jvmtiEnv *jvmti, JNIEnv *jni, jclass owner)
{
    uintptr_t key = key_of(jvmti, owner);
    pthread_mutex_lock(&lock);
    const struct defined_map *map = (const struct defined_map *)table_get(&by_name, key);
    pthread_mutex_unlock(&lock);
    while (jni && map && !(*jni)->IsSameObject(jni, map->owner, owner))
        map = map->namesake;
    return jni && map ? (struct text_span){.start = map->text, .length = map->length} : (struct text_span){0};
}
