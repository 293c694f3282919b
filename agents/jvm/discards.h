/*
 * JVMTI does not say when compiled code is thrown away. But a method is compiled again at the same tier or a lower one
 * only after that, and what has changed in between tells why. Not thread-safe.
 */
#pragma once

#include "formats/spool_layout.h"
#include "jvm/method.h"

#include <jvmticmlr.h>

/* Call once, after vm_structs_open. */
void discards_prepare(void);

struct new_compilation {
    const struct spool_load *load;
    const struct method *method;
    const jvmtiCompiledMethodLoadInlineRecord *inlining; /* This may be NULL. */
    uint64_t time, number;                               /* The number is the one for methods_find. */
    bool is_old;                                         /* It was compiled before the recording began. */
};

/* Sends a SPOOL_DISCARD if the compilation replaces one that was thrown away, and remembers it for the next. */
void discards_check(jvmtiEnv *jvmti, JNIEnv *jni, const struct new_compilation *compilation);

void discards_forget(void);
