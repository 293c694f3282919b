/* What the bytecode at an index is, and what it refers to: the evidence for the report's notes. Not thread-safe. */
#pragma once

#include "jvm/methods.h"
#include "recording/line_table_layout.h"

/* Adds the bytecode at `bci` to the frame that was added last, unless that bytecode explains nothing. */
void bytecodes_add(jvmtiEnv *jvmti, JNIEnv *jni, struct method *method, jint bci, struct line_encoder *lines);
