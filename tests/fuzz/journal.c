/* Any bytes as a journal. Those of odd length have their checksums repaired first, so that changed
 * records get past the reader. */
#include "tests/fuzz/fuzz.h"

#include <string.h>

static void repair_checksums(char *bytes, size_t size)
{
    struct record_header header;

    for (size_t at = 0; at + sizeof header <= size;) {
        memcpy(&header, bytes + at, sizeof header);
        if (header.magic != RECORD_MAGIC || header.size < sizeof header ||
            header.size > size - at) {
            at++;
            continue;
        }
        header.checksum = record_checksum(bytes + at, header.size);
        memcpy(bytes + at, &header, sizeof header);
        at += header.size;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *bytes = memcpy(mem_alloc(size + 1, 1), data, size);

    if (size % 2 == 1)
        repair_checksums(bytes, size);
    fuzz_journal(bytes, size);
    free(bytes);
    return 0;
}
