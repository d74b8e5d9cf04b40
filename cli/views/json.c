#include "cli/views/json.h"

#include "shared/base/text.h"

#include <math.h>

/* Fifteen digits give back the decimal that a double was made from. ASCII keeps a build's control
 * characters from a terminal. */
#define DUMP_FLAGS (JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15))

static void put_value(struct json_stream *stream, json_t *value)
{
    buffer_truncate(&stream->text, 0);
    json_add_value(&stream->text, value, DUMP_FLAGS);
    fwrite(stream->text.data, 1, stream->text.size, stream->out);
}

static void end_array(struct json_stream *stream)
{
    if (stream->in_array)
        fputs(stream->items > 0 ? "\n  ]" : "]", stream->out);
    stream->in_array = false;
    stream->items = 0;
}

static void put_key(struct json_stream *stream, const char *key)
{
    end_array(stream);
    fprintf(stream->out, "%s\n  \"%s\": ", stream->members++ > 0 ? "," : "", key);
}

struct json_stream json_stream_open(FILE *out)
{
    fputc('{', out);
    return (struct json_stream){.out = out};
}

void json_stream_set(struct json_stream *stream, const char *key, json_t *value)
{
    put_key(stream, key);
    put_value(stream, value);
}

void json_stream_merge(struct json_stream *stream, json_t *object)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        json_stream_set(stream, json_object_iter_key(at), json_incref(json_object_iter_value(at)));
    json_decref(object);
}

void json_stream_array(struct json_stream *stream, const char *key)
{
    put_key(stream, key);
    fputc('[', stream->out);
    stream->in_array = true;
}

void json_stream_item(struct json_stream *stream, json_t *value)
{
    fputs(stream->items++ > 0 ? ",\n    " : "\n    ", stream->out);
    put_value(stream, value);
}

void json_stream_close(struct json_stream *stream)
{
    end_array(stream);
    fputs("\n}\n", stream->out);
    buffer_free(&stream->text);
}

json_t *json_of_object(void)
{
    return json_checked(json_object());
}

json_t *json_of_seconds(int64_t us)
{
    return json_checked(json_real((double)us / US_PER_S));
}

json_t *json_of_ratio(double ratio)
{
    double rounded = round(ratio * 1000) / 1000;

    return json_checked(json_real(isfinite(rounded) ? rounded : 0));
}

void json_put_seconds(json_t *object, const char *key, int64_t us)
{
    if (us >= 0)
        json_put(object, key, json_of_seconds(us));
}

void json_put_integer(json_t *object, const char *key, int64_t value)
{
    if (value >= 0)
        json_put(object, key, json_checked(json_integer(value)));
}

void json_put_text(json_t *object, const char *key, const char *text)
{
    if (text)
        json_put(object, key, json_of_text(text));
}

json_t *json_of_totals(const struct totals *totals)
{
    json_t *object = json_of_object();

    json_put_seconds(object, "wall_s", totals->wall_us);
    if (totals->is_merged)
        json_put_seconds(object, "active_s", totals->active_us);
    json_put_seconds(object, "cpu_s", totals->cpu_us);
    if (totals->cpu_us >= 0)
        json_put(object, "parallelism", json_of_ratio(totals->parallelism));
    json_put_integer(object, "peak_memory_bytes", totals->peak_memory_bytes);
    return object;
}

void json_put_ending(json_t *object, enum ending ending, int status)
{
    if (ending == ENDING_EXIT || ending == ENDING_SIGNAL)
        json_put_integer(object, ending == ENDING_EXIT ? "exit_code" : "signal", status);
}

void json_put_part(json_t *object, const struct build *build, size_t part)
{
    if (build->parts.count == 0)
        return;

    const char *host = build->parts.items[part].own.host.name;
    json_put_integer(object, "invocation", (int64_t)part + 1);
    json_put_text(object, "host", *host ? host : NULL);
}

void json_put_command(json_t *object, const struct program *program)
{
    struct buffer command = {0};
    const char *arg = program->argv;

    for (uint32_t i = 0; i < program->argc; i++, arg = program_next_arg(arg)) {
        if (i > 0)
            buffer_add_char(&command, ' ');
        text_add_shell_word(&command, arg);
    }
    json_put_text(object, "command", buffer_text(&command));
    json_put_text(object, "cwd", program->cwd);
    buffer_free(&command);
}

json_t *json_of_step(const struct build *build, const struct step *step, const char *key)
{
    const struct program *first = &build->programs.items[step->first];
    json_t *object = json_of_object();

    json_put_integer(object, "id", (int64_t)step->first + 1);
    json_put_text(object, "key", key);
    json_put_text(object, "name", step->name);
    json_put_command(object, first);
    json_put_seconds(object, "start_s", step->start_us);
    json_put_seconds(object, "wall_s", step->end_us - step->start_us);
    json_put_seconds(object, "cpu_s", step->cpu_us);
    json_put_integer(object, "max_rss_bytes", step->max_rss_bytes);
    json_put_ending(object, step->ending, step->status);
    json_put_part(object, build, first->part);
    return object;
}
