/* A thread is suspended by a signal whose handler waits. */
#include "mach/mach.h"

#include <dirent.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

enum { THREAD_LIMIT = 1024 };

static sem_t has_stopped, may_go_on;
static _Atomic thread_t wanted;
static const ucontext_t *stopped_at;
static int was_on_core;

static uint64_t cpu_time(thread_t thread)
{
    struct timespec used = {0};
    clock_gettime((clockid_t)(~(unsigned)thread << 3 | 6), &used);
    return (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
}

/* Returns its state's letter, or 0. */
static char read_status(thread_t thread, char *name)
{
    char path[64], state = 0;
    snprintf(path, sizeof path, "/proc/self/task/%d/stat", thread);
    FILE *file = fopen(path, "re");
    if (file && fscanf(file, "%*d (%63[^)]) %c", name, &state) != 2)
        state = 0;
    if (file)
        fclose(file);
    return state;
}

int task_threads(int task, thread_act_array_t *threads, mach_msg_type_number_t *count)
{
    DIR *folder = opendir("/proc/self/task");
    char name[64];
    *threads = calloc(THREAD_LIMIT, sizeof **threads);
    *count = 0;
    for (struct dirent *entry; *count < THREAD_LIMIT && (entry = readdir(folder));)
        if (atoi(entry->d_name) && read_status(atoi(entry->d_name), name) != 'Z')
            (*threads)[(*count)++] = atoi(entry->d_name);
    return closedir(folder);
}

int thread_info(thread_t thread, int flavor, thread_info_t answer, mach_msg_type_number_t *size)
{
    thread_extended_info_data_t *details = answer;
    if (flavor == THREAD_IDENTIFIER_INFO) {
        /* The list of a thread's robust locks lies in its own data, as the handle does. */
        uint64_t handle = 0;
        syscall(SYS_get_robust_list, thread, &handle, &(size_t){0});
        *(thread_identifier_info_data_t *)answer = (thread_identifier_info_data_t){(uint64_t)thread, handle};
        return KERN_SUCCESS;
    }
    /* Mach need not run a thread to suspend it, as our signal does. */
    if (!stopped_at || was_on_core)
        details->pth_user_time = cpu_time(thread);
    details->pth_system_time = 0;
    /* The suspended thread may hold malloc's lock. */
    if (!stopped_at)
        details->pth_run_state = read_status(thread, details->pth_name) == 'R' ? TH_STATE_RUNNING : 0;
    return KERN_SUCCESS;
}

static void wait_here(int number, siginfo_t *info, void *context)
{
    int program_errno = errno;
    if (__atomic_compare_exchange_n(&wanted, &(thread_t){gettid()}, 0, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {
        stopped_at = context;
        sem_post(&has_stopped);
        while (sem_wait(&may_go_on))
            continue;
        sem_post(&has_stopped);
    }
    errno = program_errno;
}

int thread_suspend(thread_t thread)
{
    sigaction(SIGURG, &(struct sigaction){.sa_sigaction = wait_here, .sa_flags = SA_SIGINFO | SA_RESTART}, NULL);
    uint64_t before = cpu_time(thread);
    was_on_core = cpu_time(thread) > before;
    wanted = thread;
    tgkill(getpid(), thread, SIGURG);
    /* It may have ended, or block the signal. */
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += (deadline.tv_nsec += 100000000) / 1000000000;
    deadline.tv_nsec %= 1000000000;
    if (sem_timedwait(&has_stopped, &deadline) == 0)
        return KERN_SUCCESS;
    return __atomic_exchange_n(&wanted, 0, __ATOMIC_SEQ_CST) ? !KERN_SUCCESS : sem_wait(&has_stopped);
}

int thread_get_state(thread_t thread, int flavor, thread_state_t state, mach_msg_type_number_t *size)
{
    x86_float_state64_t *floats = state;
    if (flavor == x86_THREAD_STATE64) {
        memcpy(state, stopped_at->uc_mcontext.gregs, sizeof(x86_thread_state64_t));
    } else {
        floats->__fpu_mxcsr = stopped_at->uc_mcontext.fpregs->mxcsr;
        memcpy(floats->__fpu_xmm0, stopped_at->uc_mcontext.fpregs->_xmm, sizeof floats->__fpu_xmm0);
    }
    return KERN_SUCCESS;
}

int thread_resume(thread_t thread)
{
    stopped_at = NULL;
    sem_post(&may_go_on);
    return sem_wait(&has_stopped);
}

int vm_read_overwrite(int task, vm_address_t from, vm_size_t size, vm_address_t to, vm_size_t *copied)
{
    /* This call still works where a test refuses to let hotasm read other processes. */
    return process_vm_writev(gettid(), &(struct iovec){(void *)from, size}, 1, &(struct iovec){(void *)to, size}, 1,
                             0) != (ssize_t)size;
}
