/* plot: amounts over time, from zero to the highest, as a line of bars or as a drawing. */
#pragma once

#include "cli/answers/answer.h"
#include "shared/base/file_writer.h"

/* Appends the bars, and the highest amount. */
void plot_add_bars(struct buffer *out, const struct plot *plot);
/* SVG, in which each point tells its label and amount. */
void plot_write_drawing(struct file_writer *out, const struct plot *plot);
