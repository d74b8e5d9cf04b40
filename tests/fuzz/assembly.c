/* Whole records in any order. A few bytes choose each, from so few pids and commands that records
 * often speak of the same process. */
#include "shared/journal/stack_record.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/journal_support.h"

struct choices {
    const uint8_t *next, *end;
    struct test_journal journal;
};

static uint8_t take_byte(struct choices *choices)
{
    return choices->next < choices->end ? *choices->next++ : 0;
}

static struct record_process process_of(int bits)
{
    return (struct record_process){ROOT_PID + (bits & 7), (bits & 15) == 15 ? 7 : 0};
}

/* Eight bytes of a body: a pid with a flag or status, a time, an amount or an extreme. */
static int64_t take_word(struct choices *choices)
{
    static const int64_t edges[] = {0, 1, -1, INT64_MAX, INT64_MIN, INT32_MAX, 2, INT64_C(1) << 32};
    uint8_t byte = take_byte(choices);
    int64_t low = byte & 63;

    switch (byte >> 6) {
    case 0:
        return edges[low % 8];
    case 1:
        return ROOT_PID + low % 8 + (low / 8 << 32);
    case 2:
        return journal_clock_ns(&choices->journal, choices->journal.now_us - low * low * 10);
    default:
        return INT64_C(1) << low % 40;
    }
}

static void move_clocks(struct choices *choices)
{
    uint8_t byte = take_byte(choices);
    int64_t step = byte - 32;

    if (byte == 255)
        choices->journal.wall_step_us += (take_byte(choices) - 128) * US_PER_S;
    else if (byte == 254)
        choices->journal.monotonic_shift_us = (take_byte(choices) - 128) * US_PER_S;
    else
        choices->journal.now_us += step * step * step / 8;
}

static void add_record(struct choices *choices)
{
    static const char *const commands[] = {"make", "cc -c a.c", "sh -c x", "sh cc -c a.c",
                                           "",     "ninja",     "docker",  "curl --token=abcdefgh"};
    struct test_journal *journal = &choices->journal;
    uint8_t kind = take_byte(choices), pids = take_byte(choices);
    int type = kind % 32;
    int64_t words[18];
    size_t count = take_byte(choices) % ARRAY_LEN(words);

    journal->origin = (struct record_origin){process_of(pids), process_of(pids >> 4)};
    move_clocks(choices);
    for (size_t i = 0; i < ARRAY_LEN(words); i++)
        words[i] = i < count ? take_word(choices) : 0;
    if (type == RECORD_POLL)
        journal_put(journal, type, NULL, 0, words, sizeof words);
    else if (type == RECORD_CPU_SAMPLE)
        journal_put(journal, type, words, sizeof *words, words + 1, count * sizeof *words);
    else if (type == RECORD_ALLOCATION)
        journal_put(journal, type, words, sizeof(struct record_allocation), words + 4,
                    count / 2 * sizeof *words);
    else if (type == RECORD_SPAWN && count % 4 == 3)
        journal_put(journal, type, words, sizeof words, NULL, 0);
    else
        journal_put_command(journal, type, words, count * sizeof *words, commands[kind / 32]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct choices choices = {.next = data, .end = data + size};

    journal_begin(&choices.journal);
    while (choices.next < choices.end)
        add_record(&choices);
    fuzz_journal(choices.journal.bytes.data, choices.journal.bytes.size);
    buffer_free(&choices.journal.bytes);
    return 0;
}
