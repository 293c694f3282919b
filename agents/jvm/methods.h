/* Names and line numbers of Java methods, cached because the same few are inlined everywhere. Not thread-safe. */
#pragma once

#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>

struct method {
    jmethodID id;
    const char *name; /* An example is "java.lang.String::hashCode". */
    const char *signature, *file;
    bool is_native;
    /* bytecodes.c fetches these when it first needs them. */
    bool has_bytecodes, has_pool;
    jint size;
    unsigned char *bytecodes;
    const struct constant_pool *pool;
    /* The caller keeps here the method's number in the line table of compilation `table_owner`. */
    uint64_t table_owner;
    uint32_t table_index;
    uint32_t line_count;
    struct line_start {
        jint bci;
        uint32_t line;
    } lines[]; /* They are in order of bci. */
};

/* Returns a method, which is valid until methods_trim, or NULL if its class is gone. */
struct method *methods_find(jvmtiEnv *jvmti, JNIEnv *jni, jmethodID id);

/* Returns the source line of a bytecode, or 0 if it is not known. */
uint32_t method_line(const struct method *method, jint bci);

/* Empties the cache if it holds more than `limit` methods. */
void methods_trim(jvmtiEnv *jvmti, JNIEnv *jni, size_t limit);
