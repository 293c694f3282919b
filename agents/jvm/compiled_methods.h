/* Sends each compilation to the spool once, with its inline chains. */
#pragma once

#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>

struct compiled_method {
    jmethodID method;
    const void *code;
    size_t size;
    const void *compile_info;
    uint64_t lateness;
};

void compiled_methods_send(jvmtiEnv *jvmti, JNIEnv *jni, const struct compiled_method *compiled);
void compiled_methods_send_unload(jmethodID method, const void *code);
