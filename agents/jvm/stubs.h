/* Sends the code that belongs to no Java method: the interpreter, stubs and adapters. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A replayed stub has been there for an unknown time, and may repeat or enclose what was sent before. */
void stubs_send(const char *name, const void *code, size_t size, bool is_replay);

/* Sends the interpreter with no help from JVMTI, which a booting JVM does not offer yet. */
void stubs_send_interpreter(void);

/* Forgets what was sent, so that the next collector gets everything anew. */
void stubs_forget(void);
