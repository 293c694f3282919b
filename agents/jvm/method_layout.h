/* Tells the collector where HotSpot keeps a method's names and lines, so that it can read those of interpreted frames. */
#pragma once

#include <jvmti.h>

/* Sends nothing if the JVM does not describe one of the fields. */
void method_layout_send(jvmtiEnv *jvmti);
