/*
 * HotSpot's id for an instance field is its offset, above some flag bits. How many bits there are has changed, so it is
 * found out from the fields of a String.
 */
#pragma once

#include <jvmti.h>
#include <stdint.h>

/* Call this before the next, once the JVM has booted. If no count of bits fits, it reports the loss. */
void field_ids_calibrate(jvmtiEnv *jvmti, JNIEnv *jni);

/* Does so unless it has been tried. Methods are compiled before our VMInit while an earlier agent has its own. */
void field_ids_calibrate_if_early(jvmtiEnv *jvmti, JNIEnv *jni);

/* Returns 0 for a static field, and for every field if the calibration failed. */
uintptr_t field_ids_instance_offset(jfieldID field);
