/* A class's constant pool, for naming what a bytecode refers to. */
#pragma once

#include "common/scratch.h"

#include <jvmti.h>

struct constant_pool;

/* Returns the pool, which the caller frees, or NULL if the JVM will not give it. */
struct constant_pool *constant_pool_new(jvmtiEnv *jvmti, jclass owner);

/* Appends "a.Class", "a.Class::method" or "a.Class.field;DESCRIPTOR", and nothing for any other kind of entry. */
void constant_pool_describe(const struct constant_pool *pool, size_t index, struct scratch *out);

/* Returns the first text that starts with `prefix`, without a NUL, and sets its length; or returns NULL. */
const char *constant_pool_find_text(const struct constant_pool *pool, const char *prefix, size_t *length);

void constant_pool_free(jvmtiEnv *jvmti, struct constant_pool *pool);
