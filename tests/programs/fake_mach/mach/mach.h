/* As much of macOS as its sampler thread uses, for running that on Linux. A port is a thread's id. */
#pragma once

#include <errno.h>
#include <pthread.h>
#include <stdint.h>

typedef unsigned natural_t, mach_msg_type_number_t;
typedef int thread_t, *thread_act_array_t;
typedef void *thread_info_t, *thread_state_t;
typedef uintptr_t vm_address_t, vm_size_t;

typedef struct {
    uint64_t thread_id, thread_handle;
} thread_identifier_info_data_t;

typedef struct {
    uint64_t pth_user_time, pth_system_time;
    int pth_run_state;
    char pth_name[64];
} thread_extended_info_data_t;

typedef struct {
    uint64_t __r8, __r9, __r10, __r11, __r12, __r13, __r14, __r15, __rdi, __rsi, __rbp, __rbx, __rdx, __rax, __rcx,
        __rsp, __rip, __rflags;
} x86_thread_state64_t;

typedef struct {
    uint32_t __fpu_mxcsr;
    char __fpu_xmm0[16][16];
} x86_float_state64_t;

enum {
    KERN_SUCCESS,
    TH_STATE_RUNNING,
    THREAD_IDENTIFIER_INFO,
    THREAD_EXTENDED_INFO,
    x86_THREAD_STATE64,
    x86_FLOAT_STATE64
};

int task_threads(int task, thread_act_array_t *threads, mach_msg_type_number_t *count);
int thread_info(thread_t thread, int flavor, thread_info_t answer, mach_msg_type_number_t *size);
int thread_suspend(thread_t thread);
int thread_get_state(thread_t thread, int flavor, thread_state_t state, mach_msg_type_number_t *size);
int thread_resume(thread_t thread);
int vm_read_overwrite(int task, vm_address_t from, vm_size_t size, vm_address_t to, vm_size_t *copied);

#define mach_task_self() 0
#define mach_port_deallocate(task, port) (void)0
#define vm_deallocate(task, address, size) free((void *)(address))
#define getprogname() program_invocation_short_name
#define pthread_setname_np(name) pthread_setname_np(pthread_self(), name)
#define pthread_set_qos_class_self_np(class, priority) (void)0
