/*
 * Keeps the source maps of classes as they are defined. HotSpot drops that attribute unless an option named an agent,
 * and Kotlin before 1.8 puts no second copy in the constant pool. Any thread may call this.
 */
#pragma once

#include "formats/source_map.h"

#include <jvmti.h>

void defined_maps_add(jvmtiEnv *jvmti, JNIEnv *jni, jclass defined, const uint8_t *class_file, size_t size);

/* Returns the map that a class was defined with, which lasts, or an empty span. */
struct text_span defined_maps_find(jvmtiEnv *jvmti, JNIEnv *jni, jclass owner);
