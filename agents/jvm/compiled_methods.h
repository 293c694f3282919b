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
    bool is_old;         /* It was compiled before the recording began. */
    bool predates_agent; /* It was compiled before the agent came, so it has lines for its safepoints only. */
};

void compiled_methods_send(jvmtiEnv *jvmti, JNIEnv *jni, const struct compiled_method *compiled);
/* Returns how many have been sent, not counting native wrappers. */
int64_t compiled_methods_count(void);

/* Frees all memory, so that the next collector gets everything anew. */
void compiled_methods_forget(jvmtiEnv *jvmti, JNIEnv *jni);

void compiled_methods_send_unload(jmethodID method, const void *code);
