#include "cli/formats/otlp/requests.h"

#include "cli/formats/file_series.h"
#include "shared/base/path.h"
#include "shared/signal_safe/chars.h"

#include <stdlib.h>
#include <string.h>

#define FILE_PREFIX "otlp-"
#define FILE_SUFFIX ".json"

#define REQUEST_START "{\"resourceSpans\":["
#define RESOURCE_START "{\"resource\":"
#define SPANS_START                                                                        \
    ",\"scopeSpans\":[{\"scope\":{\"name\":\"proctrace\",\"version\":\"" PROCTRACE_VERSION \
    "\"},\"spans\":["
#define RESOURCE_END "]}]}"
#define REQUEST_END "]}\n"

enum {
    FILE_DIGITS = 8, /* names of one length sort in order */
    RESOURCE_FRAME_BYTES = sizeof(RESOURCE_START SPANS_START RESOURCE_END) - 1,
    FRAME_BYTES = RESOURCE_FRAME_BYTES + sizeof(REQUEST_START REQUEST_END) - 1,
};

_Static_assert(OTLP_LEAST_REQUEST_BYTES >= FRAME_BYTES + 2 * OTLP_LEAST_ROOM, "too small");

static bool is_later_request(const char *name)
{
    const char *number = chars_after(name, FILE_PREFIX);

    return number && strspn(number, "0123456789") == FILE_DIGITS &&
           strcmp(number + FILE_DIGITS, FILE_SUFFIX) == 0 && strtol(number, NULL, 10) != 1;
}

/* An earlier export's requests would be sent again. They go once the first new one is in place, so
 * the folder never holds a mix, and an export that can write nothing leaves them. */
static void write_file(struct otlp_requests *requests)
{
    char *name = mem_printf(FILE_PREFIX "%0*zu" FILE_SUFFIX, FILE_DIGITS, ++requests->written);
    char *path = path_join(requests->folder, name);

    if (file_series_write(path, &requests->request, &requests->failure) && requests->written == 1)
        file_series_remove(requests->folder, is_later_request, &requests->failure);
    free(name);
    free(path);
}

static void flush(struct otlp_requests *requests)
{
    if (requests->request.size == 0)
        return;
    buffer_add(&requests->request, RESOURCE_END REQUEST_END);
    if (requests->stream)
        file_writer_append(requests->stream, requests->request.data, requests->request.size);
    else if (!*requests->failure.message)
        write_file(requests);
    buffer_truncate(&requests->request, 0);
    requests->resource_is_open = false;
}

void otlp_requests_set_resource(struct otlp_requests *requests, struct otlp_span *attributes)
{
    size_t room = MAX_OF(requests->max_bytes / 4, OTLP_LEAST_ROOM);
    bool is_intact = otlp_encode_resource(&requests->encoder, attributes, room);

    if (strcmp(buffer_text(&requests->encoder.encoded), buffer_text(&requests->resource)) == 0)
        return;
    buffer_truncate(&requests->resource, 0);
    buffer_add(&requests->resource, buffer_text(&requests->encoder.encoded));
    requests->resource_is_open = false;
    requests->cut_count += !is_intact;
}

void otlp_requests_add(struct otlp_requests *requests, struct otlp_span *span)
{
    struct buffer *request = &requests->request;
    struct buffer *encoded = &requests->encoder.encoded;
    size_t room = requests->max_bytes - FRAME_BYTES - requests->resource.size;

    requests->cut_count += !otlp_encode_span(&requests->encoder, span, room);

    size_t growth =
        strlen(",") + encoded->size +
        (requests->resource_is_open ? 0 : RESOURCE_FRAME_BYTES + requests->resource.size);
    if (request->size + growth + strlen(RESOURCE_END REQUEST_END) > requests->max_bytes)
        flush(requests);
    if (requests->resource_is_open) {
        buffer_add_char(request, ',');
    } else {
        buffer_add(request, request->size > 0 ? RESOURCE_END "," : REQUEST_START);
        buffer_printf(request, RESOURCE_START "%s" SPANS_START, buffer_text(&requests->resource));
    }
    buffer_append(request, encoded->data, encoded->size);
    requests->resource_is_open = true;
}

bool otlp_requests_close(struct otlp_requests *requests, struct error *err)
{
    flush(requests);
    buffer_free(&requests->request);
    buffer_free(&requests->resource);
    otlp_encoder_free(&requests->encoder);
    return !*requests->failure.message || error_set(err, "%s", requests->failure.message);
}
