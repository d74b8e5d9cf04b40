/* reenter: takes a signal in the middle of malloc, and allocates in the handler, as make can. */
#include "tests/e2e/programs/require.h"

#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    LARGE = 20000,
    PATIENCE_S = 20,
};

static void *volatile kept;
static void *page;
static size_t page_size;

static void on_fault(int signal)
{
    (void)signal;
    REQUIRE(mprotect(page, page_size, PROT_READ | PROT_WRITE) == 0);
    kept = malloc(LARGE);
    _exit(0);
}

int main(void)
{
    page_size = (size_t)sysconf(_SC_PAGESIZE);
    REQUIRE(sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault}, NULL) == 0);
    alarm(PATIENCE_S);
    REQUIRE((kept = malloc(LARGE)) != NULL);
    /* The header of the heap's free end follows the block, and the next malloc reads it. */
    page = (void *)(((uintptr_t)kept + LARGE + sizeof(size_t)) & ~(page_size - 1));
    REQUIRE(mprotect(page, page_size, PROT_NONE) == 0);
    kept = malloc(LARGE);
    return 1;
}
