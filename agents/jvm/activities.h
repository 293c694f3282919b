/* Sends the spans of the JVM's own work: GC pauses and compilations. */
#pragma once

#include <jvmti.h>
#include <stdint.h>

/* Call once the VM is initialised. */
void activities_prepare(void);

void JNICALL activities_on_pause_start(jvmtiEnv *jvmti);
void JNICALL activities_on_pause_end(jvmtiEnv *jvmti);

/* Returns how many methods the compilers have finished, or -1 if the VM does not say. */
int64_t activities_count_compilations(void);

/*
 * Sends a compilation that has just ended. JVMTI does not say when a compilation began. Each gets the time that the
 * VM's own total has grown by since the last, so the sum is exact, while a single span may hold some of its
 * neighbour's.
 */
void activities_send_compilation(void);
