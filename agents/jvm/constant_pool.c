#include "jvm/constant_pool.h"

#include "jvm/java_text.h"

#include <stdlib.h>
#include <string.h>

/* The tags and sizes are from section 4.4 of the Java Virtual Machine Specification. */
enum tag { UTF8 = 1, LONG = 5, DOUBLE, CLASS, FIELD = 9, METHOD, INTERFACE_METHOD, NAME_AND_TYPE };
static const uint8_t entry_sizes[] = {0, 3, 0, 5, 5, 9, 9, 3, 3, 5, 5, 5, 5, 0, 0, 4, 3, 5, 5, 3, 3};

struct constant_pool {
    unsigned char *bytes;
    size_t count;
    uint32_t starts[]; /* This holds each entry's offset plus 1, or 0 if there is no such entry. */
};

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

struct constant_pool *constant_pool_new(jvmtiEnv *jvmti, jclass owner)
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
    pool->bytes = bytes;
    pool->count = (size_t)count;
    index_entries(pool, (size_t)size);
    return pool;
}

/* Returns what follows an entry's tag, or NULL if the entry has another tag. */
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

const char *constant_pool_find_text(const struct constant_pool *pool, const char *prefix, size_t *length)
{
    for (size_t index = 1; index < pool->count; index++) {
        const uint8_t *text = entry_of(pool, index, UTF8);
        if (text && u16_at(text) >= strlen(prefix) && memcmp(text + 2, prefix, strlen(prefix)) == 0) {
            *length = u16_at(text);
            return (const char *)text + 2;
        }
    }
    return NULL;
}

void constant_pool_free(jvmtiEnv *jvmti, struct constant_pool *pool)
{
    if (pool)
        (*jvmti)->Deallocate(jvmti, pool->bytes);
    free(pool);
}
