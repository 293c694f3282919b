/* Names and line numbers of Java methods, cached because the same few are inlined everywhere. Not thread-safe. */
#pragma once

#include "jvm/method.h"

/*
 * Returns a method as its class now defines it, or NULL if its class is gone. It is valid until methods_trim, or a call
 * with another number of a compilation.
 */
struct method *methods_find(jvmtiEnv *jvmti, JNIEnv *jni, jmethodID id, uint64_t compilation);

/* Returns where a bytecode is from. Its line is 0 if that is not known. */
struct line_start method_line(const struct method *method, jint bci);

/* Empties the cache if it holds more than `limit` methods. */
void methods_trim(jvmtiEnv *jvmti, JNIEnv *jni, size_t limit);
