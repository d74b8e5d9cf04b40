/* Binary segmentation: split where two levels fit best, if a likelihood-ratio test says that the
 * fit is no accident, and then search both parts. Failing that, split before a stretch of another
 * level. */
#include "cli/answers/history/shifts.h"

#include "shared/base/median.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_NOISE 0.005
#define SPIKE_DEVIATIONS 4.5
/* The median distance between two normal values, in standard deviations. */
#define MEDIAN_DISTANCE 0.954
/* The chance of a false alarm anywhere in a history, for which the threshold is made. */
#define FALSE_ALARM 0.05
#define THRESHOLD_MARGIN 0.5
/* The usual noise counts for this many values of a series' own. */
#define USUAL_NOISE_WEIGHT 10.0
#define LEAST_SHARE_OF_OWN_NOISE 0.75
/* A place is chosen for being right or next to it, and by this much for being right. */
#define EXACT_PLACE_BONUS 0.03

enum {
    WINDOW = 2 * LASTING_BUILDS - 1,
};

struct search {
    const struct shift_test *test;
    double *sums, *squares; /* of the values before each index */
    double noise, threshold;
};

struct span {
    size_t first, end;
};

double shifts_noise(const double *values, size_t count)
{
    double *distances = mem_alloc(count, sizeof *distances);

    for (size_t i = 1; i < count; i++)
        distances[i - 1] = fabs(values[i] - values[i - 1]);

    double noise = median_of(distances, MAX_OF(count, 1) - 1) / MEDIAN_DISTANCE;
    free(distances);
    return MAX_OF(noise, LEAST_NOISE);
}

/* A running median follows a shift, but not a few values that stray and come back. */
static void remove_spikes(double *values, size_t count, double noise)
{
    for (size_t i = 0; i < count; i++) {
        const double *near = values + MIN_OF(i - MIN_OF(i, WINDOW / 2), count - WINDOW);
        double window[WINDOW];
        bool strays = false;

        for (size_t k = 0; k < WINDOW; k++)
            strays |= fabs(near[k] - values[i]) > SPIKE_DEVIATIONS * noise;
        if (!strays)
            continue;

        double level = median_of(memcpy(window, near, sizeof window), WINDOW);
        if (fabs(values[i] - level) > SPIKE_DEVIATIONS * noise)
            values[i] = level;
    }
}

static double mean_of(const struct search *search, size_t first, size_t end)
{
    return (search->sums[end] - search->sums[first]) / (double)(end - first);
}

static double step_at(const struct search *search, struct span span, size_t place)
{
    return mean_of(search, place, span.end) - mean_of(search, span.first, place);
}

/* How much of the squared error a split there takes away. */
static double gain_at(const struct search *search, struct span span, size_t place)
{
    double step = step_at(search, span, place);

    return step * step * (double)(place - span.first) * (double)(span.end - place) /
           (double)(span.end - span.first);
}

static bool can_split(struct span span, size_t place)
{
    return place >= span.first + LASTING_BUILDS && place + LASTING_BUILDS <= span.end;
}

static size_t likeliest_place(const struct search *search, struct span span, double best_gain,
                              double variance)
{
    size_t best = 0;
    double best_score = -1;

    for (size_t place = span.first + LASTING_BUILDS; can_split(span, place); place++) {
        double score = 0;

        for (size_t near = place - 1; near <= place + 1; near++)
            if (can_split(span, near))
                score += exp((gain_at(search, span, near) - best_gain) / (2 * variance)) *
                         (near == place ? 1 + EXACT_PLACE_BONUS : 1);
        if (score > best_score) {
            best_score = score;
            best = place;
        }
    }
    return best;
}

/* The squared error that is left beside a gain, and its degrees of freedom. */
struct residue {
    double error, freedom;
};

static struct residue residue_of(const struct search *search, struct span span, double gain)
{
    double count = (double)(span.end - span.first), mean = mean_of(search, span.first, span.end);
    double error =
        search->squares[span.end] - search->squares[span.first] - count * mean * mean - gain;
    double weight = search->test->usual_noise > 0 ? USUAL_NOISE_WEIGHT : 0;
    double usual = fmax(search->test->usual_noise, LEAST_SHARE_OF_OWN_NOISE * search->noise);
    double freedom = count - 2 + weight;

    /* A span's other shifts are no noise. */
    error = fmin(error, (count - 2) * 4 * search->noise * search->noise) + weight * usual * usual;
    return (struct residue){fmax(error, freedom * LEAST_NOISE * LEAST_NOISE), freedom};
}

static double evidence_of(double gain, struct residue residue)
{
    return residue.freedom * log1p(gain / residue.error);
}

/* 0 if no one split fits. */
static size_t find_split(const struct search *search, struct span span)
{
    double gain = 0;

    for (size_t place = span.first + LASTING_BUILDS; can_split(span, place); place++)
        gain = fmax(gain, gain_at(search, span, place));
    if (gain <= 0)
        return 0;

    struct residue residue = residue_of(search, span, gain);
    if (evidence_of(gain, residue) < search->threshold)
        return 0;
    return likeliest_place(search, span, gain, residue.error / residue.freedom);
}

/* A change that was undone has the same level on both sides, so no one split shows it. Only some
 * lengths are tried, as settle_places moves the ends. Returns where it starts, or 0. */
static size_t find_stretch(const struct search *search, struct span span)
{
    size_t count = span.end - span.first;
    double mean = mean_of(search, span.first, span.end), best_gain = 0;
    size_t best = 0;

    for (size_t length = LASTING_BUILDS; length < count; length += length / LASTING_BUILDS) {
        double weight = (double)count / ((double)length * (double)(count - length));

        for (size_t first = span.first + LASTING_BUILDS; can_split(span, first + length); first++) {
            double excess =
                search->sums[first + length] - search->sums[first] - (double)length * mean;

            if (excess * excess * weight > best_gain) {
                best_gain = excess * excess * weight;
                best = first;
            }
        }
    }

    /* Its second end is that many more chances of a false alarm. */
    double threshold = search->threshold + 2 * log((double)count);
    return evidence_of(best_gain, residue_of(search, span, best_gain)) < threshold ? 0 : best;
}

static int compare_places(const void *left, const void *right)
{
    return COMPARE(*(const size_t *)left, *(const size_t *)right);
}

/* A first split may fall between two true ones, and is then needless beside them. */
static void settle_places(const struct search *search, struct shifts *shifts, size_t count)
{
    size_t kept = 0;

    mem_sort(shifts->items, shifts->count, sizeof *shifts->items, compare_places);
    for (size_t i = 0; i < shifts->count; i++) {
        struct span span = {kept > 0 ? shifts->items[kept - 1] : 0,
                            i + 1 < shifts->count ? shifts->items[i + 1] : count};
        size_t place = find_split(search, span);

        if (place > 0 && fabs(step_at(search, span, place)) >= search->test->least_shift)
            shifts->items[kept++] = place;
    }
    shifts->count = kept;
}

void shifts_find(struct shifts *shifts, double *values, size_t count, const struct shift_test *test)
{
    shifts->count = 0;
    if (count < (size_t)2 * LASTING_BUILDS)
        return;

    struct search search = {
        .test = test,
        .sums = mem_alloc(count + 1, sizeof *search.sums),
        .squares = mem_alloc(count + 1, sizeof *search.squares),
        .noise = shifts_noise(values, count),
        .threshold = 2 * log((double)test->series_count / FALSE_ALARM) +
                     2 * log(log((double)count)) + THRESHOLD_MARGIN,
    };
    ARRAY(struct span) spans = {0};

    remove_spikes(values, count, fmax(search.noise, test->usual_noise));
    for (size_t i = 0; i < count; i++) {
        search.sums[i + 1] = search.sums[i] + values[i];
        search.squares[i + 1] = search.squares[i] + values[i] * values[i];
    }
    *ARRAY_PUSH(&spans) = (struct span){0, count};
    while (spans.count > 0) {
        struct span span = spans.items[--spans.count];
        size_t place = find_split(&search, span);

        /* The stretch's other end is then a plain split of the second part. */
        if (place == 0)
            place = find_stretch(&search, span);
        if (place == 0)
            continue;
        *ARRAY_PUSH(shifts) = place;
        *ARRAY_PUSH(&spans) = (struct span){span.first, place};
        *ARRAY_PUSH(&spans) = (struct span){place, span.end};
    }
    settle_places(&search, shifts, count);
    free(spans.items);
    free(search.sums);
    free(search.squares);
}
