#include "cli/render/document/plot.h"

#include "cli/render/document/style.h"
#include "shared/base/text.h"

enum {
    MOST_BARS = 40,
    WIDTH = 900,
    HEIGHT = 150,
    LEFT = 70,
    MARGIN = 20,
};

static struct value highest_in(const struct plot *plot, size_t first, size_t end)
{
    struct value highest = {.is_unknown = true};

    for (size_t i = first; i < end; i++)
        if (!plot->values[i].is_unknown &&
            (highest.is_unknown || plot->values[i].number > highest.number))
            highest = plot->values[i];
    return highest;
}

static double share_of(struct value value, struct value highest)
{
    return (double)value.number / (double)MAX_OF(highest.number, 1);
}

void plot_add_bars(struct buffer *out, const struct plot *plot)
{
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    struct value highest = highest_in(plot, 0, plot->count);
    size_t count = MIN_OF(plot->count, MOST_BARS), top = ARRAY_LEN(bars) - 1;

    for (size_t i = 0; i < count; i++) {
        struct value value =
            highest_in(plot, i * plot->count / count, (i + 1) * plot->count / count);

        buffer_add(out, value.is_unknown
                            ? " "
                            : bars[(size_t)(share_of(value, highest) * (double)top + 0.5)]);
    }
    buffer_add(out, "  up to ");
    value_add_text(out, &highest);
}

static double x_of(const struct plot *plot, double place)
{
    return LEFT + (WIDTH - LEFT) * (place + 0.5) / (double)plot->count;
}

static double y_of(struct value value, struct value highest)
{
    return HEIGHT - MARGIN - (HEIGHT - 2 * MARGIN) * share_of(value, highest);
}

static void write_words(struct file_writer *out, const char *before, const char *label,
                        const struct value *value, const char *after)
{
    struct buffer text = {0};

    text_add_printable(&text, label);
    if (value) {
        buffer_add(&text, *label ? ": " : "");
        value_add_text(&text, value);
    }
    html_put_escaped(out, before, buffer_text(&text), after);
    buffer_free(&text);
}

static void write_axes(struct file_writer *out, const struct plot *plot, struct value highest)
{
    file_writer_printf(out, "<path class=\"axis\" d=\"M%d %dH%dM%d %dH%d\"/>", LEFT, MARGIN, WIDTH,
                       LEFT, HEIGHT - MARGIN, WIDTH);
    file_writer_printf(out, "<text y=\"%d\">0</text><text y=\"%d\">", HEIGHT - MARGIN, MARGIN + 4);
    write_words(out, "", "", &highest, "</text>");
    file_writer_printf(out, "<text x=\"%d\" y=\"%d\">", LEFT, HEIGHT - 3);
    write_words(out, "", plot->labels[0], NULL, "</text>");
    file_writer_printf(out, "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">", WIDTH, HEIGHT - 3);
    write_words(out, "", plot->labels[plot->count - 1], NULL, "</text>\n");
    for (size_t i = 0; i < plot->mark_count; i++)
        file_writer_printf(out, "<path class=\"mark\" d=\"M%.1f 0V%d\"/>",
                           x_of(plot, (double)plot->marks[i] - 0.5), HEIGHT - MARGIN);
}

void plot_write_drawing(struct file_writer *out, const struct plot *plot)
{
    struct value highest = highest_in(plot, 0, plot->count);

    file_writer_printf(out, "<svg role=\"img\" viewBox=\"0 0 %d %d\">", WIDTH, HEIGHT);
    write_words(out, "<title>", plot->title, NULL, "</title>");
    write_axes(out, plot, highest);
    file_writer_add(out, "<polyline points=\"");
    for (size_t i = 0; i < plot->count; i++)
        if (!plot->values[i].is_unknown)
            file_writer_printf(out, "%.1f,%.1f ", x_of(plot, (double)i),
                               y_of(plot->values[i], highest));
    file_writer_add(out, "\"/>\n");
    for (size_t i = 0; i < plot->count; i++) {
        if (plot->values[i].is_unknown)
            continue;
        file_writer_printf(out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%d\">", x_of(plot, (double)i),
                           y_of(plot->values[i], highest), plot->count > WIDTH / 8 ? 1 : 3);
        write_words(out, "<title>", plot->labels[i], &plot->values[i], "</title></circle>\n");
    }
    file_writer_add(out, "</svg>\n");
}
