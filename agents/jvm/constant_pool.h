/* The constant pools of classes, cached, for naming what a bytecode refers to. Not thread-safe. */
#pragma once

#include "common/scratch.h"

#include <jvmti.h>

struct constant_pool;

/* That of the method's class, or NULL. Valid until constant_pools_forget. */
const struct constant_pool *constant_pool_find(jvmtiEnv *jvmti, JNIEnv *jni, jmethodID method);

/* Appends "a.Class", "a.Class::method" or "a.Class.field;DESCRIPTOR". For any other entry, nothing. */
void constant_pool_describe(const struct constant_pool *pool, size_t index, struct scratch *out);

void constant_pools_forget(jvmtiEnv *jvmti, JNIEnv *jni);
