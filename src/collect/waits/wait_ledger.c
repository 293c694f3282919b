#include "collect/waits/wait_ledger.h"

/* A wait must last this long for a look to read its stack. */
#define FLEETING_WAIT (100 * MICROSECOND)

static struct sample copy_of(const struct sample *sample)
{
    struct sample copy = *sample;
    uint64_t *callers = memory_zeroed(sample->caller_count + 1, sizeof *callers);
    if (sample->caller_count)
        memcpy(callers, sample->callers, sample->caller_count * sizeof *callers);
    copy.callers = callers;
    return copy;
}

void wait_ledger_drop_stack(struct wait_ledger *ledger)
{
    free((void *)ledger->stack.callers);
    ledger->stack.callers = NULL;
    ledger->has_stack = false;
}

void wait_ledger_set_stack(struct wait_ledger *ledger, const struct sample *sample, bool is_from_switch)
{
    wait_ledger_drop_stack(ledger);
    ledger->stack = copy_of(sample);
    ledger->has_stack = true;
    ledger->is_from_switch = is_from_switch;
}

static struct sample without_stack(const struct wait_ledger *ledger)
{
    return (struct sample){.pid = ledger->pid, .tid = ledger->tid, .mode = MODE_OTHER};
}

static void keep(struct wait_ledger *ledger, struct sample sample, uint64_t start, uint64_t weight, bool is_exact)
{
    struct kept_wait wait = {.sample = copy_of(&sample), .is_exact = is_exact};
    wait.sample.time = start;
    wait.sample.period = weight;
    vector_push(&ledger->waits, wait);
}

void wait_ledger_add(struct wait_ledger *ledger, uint64_t start, uint64_t end, bool goes_on)
{
    uint64_t length = end - start;
    bool is_later_waits = ledger->has_stack && !ledger->is_from_switch && ledger->stack.time > end;
    bool is_own = ledger->has_stack && !is_later_waits &&
                  (ledger->is_from_switch || ledger->has_begun_earlier || ledger->stack.time >= start);
    bool is_long = length >= LOOK_INTERVAL || ledger->has_begun_earlier;
    /* A look finds a short wait with a chance that grows with its length, so each that is found weighs the same. */
    if (is_own)
        keep(ledger, ledger->stack, start, is_long || ledger->is_from_switch ? length : LOOK_INTERVAL, is_long);
    else if (length >= 2 * LOOK_INTERVAL)
        keep(ledger, without_stack(ledger), start, length, true);
    else if (length < FLEETING_WAIT && !ledger->is_from_switch)
        ledger->fleeting_time += length;
    ledger->wait_count++;
    ledger->has_begun_earlier = goes_on;
    if (!goes_on && !is_later_waits)
        wait_ledger_drop_stack(ledger);
}

void wait_ledger_add_look(struct wait_ledger *ledger, uint64_t previous_look, uint64_t now)
{
    struct sample *last = ledger->waits.count ? &vector_last(&ledger->waits)->sample : NULL;
    if (last && ledger->stack.time <= previous_look && ledger->stack.time <= last->time)
        last->period += now - previous_look;
    else
        keep(ledger, ledger->stack, MAX(previous_look, ledger->stack.time), now - previous_look, false);
}

static void forget_waits(struct wait_ledger *ledger)
{
    vector_each (wait, &ledger->waits)
        free((void *)wait->sample.callers);
    ledger->waits.count = ledger->wait_count = ledger->fleeting_time = 0;
}

void wait_ledger_write(struct wait_ledger *ledger, struct blocked_time blocked, struct writer *writer)
{
    uint64_t delay = blocked.woken_delay / MAX(ledger->wait_count, 1), left = blocked.total, sampled = 0;
    vector_each (wait, &ledger->waits) {
        if (wait->is_exact) {
            wait->sample.period = MIN(saturating_subtract(wait->sample.period, delay), left);
            left -= wait->sample.period;
        } else {
            sampled += wait->sample.period;
        }
    }
    uint64_t unseen = sampled ? MIN(ledger->fleeting_time, left) : left;
    double scale = sampled ? (double)(left - unseen) / (double)sampled : 0;
    if (unseen >= FLEETING_WAIT)
        keep(ledger, without_stack(ledger), blocked.start, unseen, true);
    vector_each (wait, &ledger->waits) {
        if (!wait->is_exact)
            wait->sample.period = (uint64_t)(scale * (double)wait->sample.period);
        if (wait->sample.period)
            writer_add_wait(writer, &wait->sample);
    }
    forget_waits(ledger);
}

void wait_ledger_free(struct wait_ledger *ledger)
{
    forget_waits(ledger);
    vector_free(&ledger->waits);
    wait_ledger_drop_stack(ledger);
}
