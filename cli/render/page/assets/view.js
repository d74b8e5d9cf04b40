// view: what is in sight, selected and searched for. Each panel of the page follows it.

/** @typedef {{work: Work, index: number}} Item A step or a program. */
/** @typedef {'range'|'selection'|'reveal'|'matches'|'panel'} Change */

const SHORTEST_RANGE_US = 20;
const buildEnd = indexes(programs).reduce((end, program) => Math.max(end, endOf(programs, program)),
    Math.max(build.wall[0], SHORTEST_RANGE_US));

const view = {
    from: 0,
    to: buildEnd,
    /** @type {?Item} */
    selected: null,
    /** @type {?Item} Outlined beside it, such as the other step of a race. */
    companion: null,
    /** @type {?Map<Work, Uint8Array>} 1 for each step and program that the search finds. */
    matches: null,
};

/** @param {Change} change @param {() => void} listener */
function onChange(change, listener) {
    document.addEventListener(`view-${change}`, listener);
}

/** @param {Change} change */
function announce(change) {
    document.dispatchEvent(new Event(`view-${change}`));
}

/** @param {Work} work @param {number} index */
function isMatch(work, index) {
    const matches = view.matches && view.matches.get(work);

    return !matches || matches[index] === 1;
}

/** @param {number} length */
function allowedLength(length) {
    return Math.min(Math.max(length, SHORTEST_RANGE_US), buildEnd);
}

/** @param {number} from @param {number} length */
function showRange(from, length) {
    view.from = Math.max(0, Math.min(from, buildEnd - allowedLength(length)));
    view.to = view.from + allowedLength(length);
    announce('range');
}

/**
 * @param {number} factor Above 1 zooms in.
 * @param {number} [anchor] The time that stays put.
 */
function zoomBy(factor, anchor = (view.from + view.to) / 2) {
    const before = view.to - view.from;
    const after = allowedLength(before / factor);

    showRange(anchor - (anchor - view.from) * after / before, after);
}

/** @param {number} share Of the range in sight. */
function panBy(share) {
    showRange(view.from + share * (view.to - view.from), view.to - view.from);
}

/** @param {?Item} item @param {?Item} [companion] */
function selectItem(item, companion = null) {
    view.selected = item;
    view.companion = companion;
    announce('selection');
}

/**
 * Selects it and brings it into sight.
 * @param {Work} work @param {number} index @param {?Item} [companion]
 */
function reveal(work, index, companion = null) {
    const items = [{work, index}, ...companion ? [companion] : []];
    const start = Math.min(...items.map(item => item.work.start[item.index]));
    const wall = Math.max(...items.map(item => endOf(item.work, item.index))) - start;
    const length = allowedLength(wall * (companion ? 1.2 : 2));

    selectItem({work, index}, companion);
    showRange(start + (wall - length) / 2, length);
    announce('reveal');
}

/**
 * Scrolls the page to a panel, unless that would take a keyboard's user from a table.
 * @param {string} id
 */
function scrollToPanel(id) {
    if (!byId('table').querySelector(':focus-visible'))
        byId(id).scrollIntoView({block: 'nearest'});
}
