#include "jvm/constant_pool.h"

#include "common/table.h"
#include "jvm/java_text.h"

#include <stdlib.h>
#include <string.h>

/* The Java Virtual Machine Specification, 4.4. */
enum tag { UTF8 = 1, LONG = 5, DOUBLE, CLASS, FIELD = 9, METHOD, INTERFACE_METHOD, NAME_AND_TYPE };
static const uint8_t entry_sizes[] = {0, 3, 0, 5, 5, 9, 9, 3, 3, 5, 5, 5, 5, 0, 0, 4, 3, 5, 5, 3, 3};

struct constant_pool {
    jweak owner;
    struct constant_pool *namesake; /* Of another class loader. */
    unsigned char *bytes;
    size_t count;
    uint32_t starts[]; /* Each entry's offset plus 1; 0 if there is none. */
};

enum { NAMESAKE_LIMIT = 8 };

static struct table by_name;

static size_t u16_at(const uint8_t *at)
{
    return (size_t)at[0] << 8 | at[1];
}

static void index_entries(struct constant_pool *pool, size_t size)
{
    for (size_t index = 1, at = 0; index < pool->count && at + 3 <= size; index++) {
        uint8_t tag = pool->bytes[at];
        size_t length = tag < sizeof entry_sizes ? entry_sizes[tag] : 0;
        length += tag == UTF8 ? u16_at(pool->bytes + at + 1) : 0;
        if (!length || length > size - at)
            return;
        pool->starts[index] = (uint32_t)at + 1;
        index += tag == LONG || tag == DOUBLE;
        at += length;
    }
}

static struct constant_pool *pool_new(jvmtiEnv *jvmti, JNIEnv *jni, jclass owner)
{
    jint count, size;
    unsigned char *bytes;
    if ((*jvmti)->GetConstantPool(jvmti, owner, &count, &size, &bytes))
        return NULL;
    struct constant_pool *pool = calloc(1, sizeof *pool + (size_t)count * sizeof *pool->starts);
    if (!pool) {
        (*jvmti)->Deallocate(jvmti, bytes);
        return NULL;
    }
    pool->owner = (*jni)->NewWeakGlobalRef(jni, owner);
    pool->bytes = bytes;
    pool->count = (size_t)count;
    index_entries(pool, (size_t)size);
    return pool;
}

static void pools_free(jvmtiEnv *jvmti, JNIEnv *jni, struct constant_pool *pool)
{
    for (struct constant_pool *next; pool; pool = next) {
        next = pool->namesake;
        if (jni)
            (*jni)->DeleteWeakGlobalRef(jni, pool->owner);
        (*jvmti)->Deallocate(jvmti, pool->bytes);
        free(pool);
    }
}

/* Asking for the pool of a VM-anonymous class can crash JDK 8 (JDK-8008678). Its name ends in a slash and a number. */
static bool is_anonymous(const char *signature)
{
    const char *slash = strrchr(signature, '/');
    return slash && (slash[1] == '-' || (slash[1] >= '0' && slash[1] <= '9'));
}

static const struct constant_pool *pool_of(jvmtiEnv *jvmti, JNIEnv *jni, jclass owner, const char *signature)
{
    uintptr_t key = 0;
    while (*signature)
        key = key * 31 + (uint8_t)*signature++;
    struct constant_pool *first = (struct constant_pool *)table_get(&by_name, key |= 1), *pool = first;
    for (int seen = 0; pool && seen < NAMESAKE_LIMIT; seen++, pool = pool->namesake)
        if ((*jni)->IsSameObject(jni, pool->owner, owner))
            return pool;
    pool = pool_new(jvmti, jni, owner);
    if (pool && table_set(&by_name, key, (uintptr_t)pool)) {
        pool->namesake = first;
        return pool;
    }
    pools_free(jvmti, jni, pool);
    return NULL;
}

const struct constant_pool *constant_pool_find(jvmtiEnv *jvmti, JNIEnv *jni, jmethodID method)
{
    jclass owner;
    char *signature = NULL;
    if (!jni || (*jvmti)->GetMethodDeclaringClass(jvmti, method, &owner))
        return NULL;
    bool is_safe = !(*jvmti)->GetClassSignature(jvmti, owner, &signature, NULL) && !is_anonymous(signature);
    const struct constant_pool *pool = is_safe ? pool_of(jvmti, jni, owner, signature) : NULL;
    (*jvmti)->Deallocate(jvmti, (unsigned char *)signature);
    (*jni)->DeleteLocalRef(jni, owner);
    return pool;
}

/* What follows the tag; NULL if that entry has another. */
static const uint8_t *entry_of(const struct constant_pool *pool, size_t index, enum tag tag)
{
    const uint8_t *body = index < pool->count && pool->starts[index] ? pool->bytes + pool->starts[index] : NULL;
    return body && body[-1] == tag ? body : NULL;
}

static void add_utf8(const struct constant_pool *pool, const uint8_t *index, bool is_class, struct scratch *out)
{
    const uint8_t *text = index ? entry_of(pool, u16_at(index), UTF8) : NULL;
    if (text)
        java_text_add(out, (const char *)text + 2, u16_at(text), is_class);
}

void constant_pool_describe(const struct constant_pool *pool, size_t index, struct scratch *out)
{
    const uint8_t *field = entry_of(pool, index, FIELD), *member = field ? field : entry_of(pool, index, METHOD);
    member = member ? member : entry_of(pool, index, INTERFACE_METHOD);
    add_utf8(pool, entry_of(pool, member ? u16_at(member) : index, CLASS), true, out);
    const uint8_t *name_and_type = member ? entry_of(pool, u16_at(member + 2), NAME_AND_TYPE) : NULL;
    if (!name_and_type)
        return;
    scratch_add(out, field ? "." : "::", field ? 1 : 2);
    add_utf8(pool, name_and_type, false, out);
    if (field) {
        scratch_add(out, ";", 1);
        add_utf8(pool, name_and_type + 2, false, out);
    }
}

void constant_pools_forget(jvmtiEnv *jvmti, JNIEnv *jni)
{
    for (size_t i = 0; i < by_name.capacity; i++)
        pools_free(jvmti, jni, (struct constant_pool *)by_name.slots[i].value);
    table_free(&by_name);
}
