// calls: the trees of the flame graph. Beneath a call are its callees, or bottom up its callers.

/**
 * @typedef {object} Call
 * @property {string} name
 * @property {?Call} above
 * @property {Call[]} beneath The largest first.
 * @property {number} self What none beneath it has.
 * @property {number} total
 * @property {boolean} folded It stands for calls too small to list.
 */

/** @param {string} name @param {?Call} above @param {number} self @param {number} total */
function addCall(name, above, self, total) {
    /** @type {Call} */
    const call = {name, above, beneath: [], self, total, folded: false};

    if (above)
        above.beneath.push(call);
    return call;
}

/**
 * Each comes after the one above it. The first is the whole build, and beneath that are programs.
 * @param {Table} table @param {number} sum
 */
function callsOf(table, sum) {
    /** @type {Columns<'name'|'id'|'caller'|'self'|'total'>} */
    const listed = columnsOf(table);
    const byCallId = new Map([[-1, addCall('all', null, 0, sum)]]);

    for (const i of indexes(listed))
        byCallId.set(listed.id[i], addCall(strings[listed.name[i]],
            byCallId.get(listed.caller[i]) || null, listed.self[i], listed.total[i]));
    const calls = [...byCallId.values()];
    for (const call of calls) {
        const rest = call.beneath.reduce((left, {total}) => left - total, call.total - call.self);

        call.beneath.sort((a, b) => b.total - a.total);
        if (rest > 0)
            addCall('(small calls)', call, rest, rest).folded = true;
    }
    return calls;
}

/**
 * The names from its program down to it.
 * @param {Call} call
 */
function namesDownTo(call) {
    const names = [];

    for (let at = call; at.above; at = at.above)
        names.push(at.name);
    return names.reverse();
}

/**
 * The call with those names, or the last one on the way that exists.
 * @param {Call} top @param {string[]} names
 */
function followNames(top, names) {
    let call = top;

    for (const name of names) {
        const next = call.beneath.find(other => other.name === name);

        if (!next)
            break;
        call = next;
    }
    return call;
}

/**
 * A match beneath another adds nothing.
 * @param {Call[]} calls @param {Set<Call>} matches
 */
function sumOfMatches(calls, matches) {
    /** @type {Set<?Call>} */
    const counted = new Set();
    let sum = 0;

    for (const call of calls) {
        if (!counted.has(call.above) && matches.has(call))
            sum += call.total;
        if (counted.has(call.above) || matches.has(call))
            counted.add(call);
    }
    return sum;
}
