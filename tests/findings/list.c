/* Follows a list whose nodes lie in no order, or in the order of the list. */
#include "trial.h"

enum { COUNT = 1 << 22 };
static struct node {
    struct node *next;
    long value;
} nodes[COUNT], *position = nodes;

OPERATION follow(void)
{
    long sum = 0;
    struct node *node = position;
    for (int i = 0; i < 100000; i++) {
        sum += node->value; /* finding: pointer-chasing */
        node = node->next;  /* finding: pointer-chasing */
    }
    position = node;
    return sum;
}

int main(int count, char **arguments)
{
    nodes->next = nodes;
    for (uint32_t i = 1; i < COUNT; i++) {
        struct node *after = &nodes[trial_is_mended(arguments) ? i - 1 : trial_random() % i];
        nodes[i].next = after->next;
        after->next = &nodes[i];
    }
    return trial_run(arguments, follow, follow);
}
