#include "shared/trace/parser.h"

#include <math.h>
#include <stdlib.h>

bool parser_read_amount(struct trace_parser *parser, const struct node *node, int64_t limit,
                        int64_t *amount)
{
    if (!node)
        return true;

    const char *key = *node->key ? node->key : "usage";
    if (!node_is_number(node))
        return error_set(&parser->fault, "\"%s\" is not a number", key);

    double number = node_number(node);
    if (number < 0 || number > (double)limit)
        return error_set(&parser->fault, "\"%s\" is %g, outside the limits of 0 to %lld", key,
                         number, (long long)limit);
    *amount = node->type == NODE_INTEGER ? node->integer : llround(number);
    return true;
}

bool parser_read_ending(struct trace_parser *parser, const struct node *args, enum ending *ending,
                        int *status)
{
    const struct node *signal = node_get(args, "signal");
    int64_t number = UNMEASURED;

    if (!parser_read_amount(parser, signal ? signal : node_get(args, "exit_code"), UINT8_MAX,
                            &number))
        return false;
    if (number != UNMEASURED) {
        *ending = signal ? ENDING_SIGNAL : ENDING_EXIT;
        *status = (int)number;
    }
    return true;
}

bool parser_read_invocation(struct trace_parser *parser, const struct node *id,
                            uint16_t *invocation)
{
    int64_t count = (int64_t)parser->build->invocations.count, number = 1;

    if (count > 0 && (!parser_read_amount(parser, id, count, &number) || number == 0))
        return error_set(&parser->fault, "its \"" TRACE_INVOCATION_KEY "\" is not in the trace");
    *invocation = (uint16_t)(number - 1);
    return true;
}

bool parser_check_texts(struct trace_parser *parser, const struct node *list)
{
    if (!list)
        return true;

    bool all_texts = list->type == NODE_ARRAY;
    FOR_EACH_NODE (item, list) {
        all_texts &= item->type == NODE_STRING;
    }
    return all_texts || error_set(&parser->fault, "\"%s\" is not an array of strings", list->key);
}

void parser_free(struct trace_parser *parser)
{
    free(parser->links.items);
    free(parser->texts.items);
    free(parser->file_uses.items);
    free(parser->reads.files.items);
    map_free(&parser->reads_by_id);
    free(parser->timing_names.items);
    free(parser->timings.items);
    map_free(&parser->timings_by_id);
    free(parser->sampled_ids.items);
    free(parser->declared_ids.items);
    map_free(&parser->counter_by_name);
    map_free(&parser->file_by_path);
    if (parser->into_scratch)
        file_writer_discard(parser->into_scratch);
    buffer_free(&parser->scratch);
}
