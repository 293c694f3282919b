/* Sends the flags, offsets and constants of this JVM that a report needs to explain its code. */
#pragma once

#include <jvmti.h>
#include <stdint.h>

/* The JVM must have chosen its flags, and vm_structs_open must have been called. */
void facts_send(jvmtiEnv *jvmti);

/* `text` may be NULL. */
void facts_send_one(const char *name, int64_t value, const char *text);
