/* Tells whether the JVM writes a CDS archive or an AOT cache. HotSpot lets no native agent start in such a run. */
#pragma once

#include <jni.h>
#include <stdbool.h>

/* Call this after vm_structs_open. */
bool archives_are_written(JNIEnv *jni);
