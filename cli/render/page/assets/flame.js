// flame: the sampled call stacks. A box's width is its share of the measure.

/** @typedef {{call: Call, x: number, width: number, isAbove: boolean}} FlameBox */

const FLAME_NARROWEST = 0.5;
// As enum profile_measure.
const flameMeasures = [
    {title: 'CPU time', format: formatNanoseconds},
    {title: 'Allocated', format: formatSize},
    {title: 'Held at peak', format: formatSize},
    {title: 'Mapped', format: formatSize},
];
const flameCanvas = /** @type {HTMLCanvasElement} */ (byId('flame-canvas'));
const flameScroller = byId('flame-scroller');
const flameSearchBox = /** @type {HTMLInputElement} */ (byId('flame-search'));

const flame = {
    /** An index in `flames`. */
    tree: 0,
    isBottomUp: false,
    /** @type {string[]} The names down to the zoom that was asked for, which another measure may lack. */
    names: [],
    /** @type {?{program: string, name: string}} The one function that is marked, in place of a search. */
    chosen: null,
    /** @type {Call[]} */
    calls: [],
    /** The call that fills the width. */
    zoomed: addCall('', null, 0, 0),
    /** @type {?Set<Call>} */
    matches: null,
    /** @type {FlameBox[][]} By depth. */
    rows: [],
};

/** Boxes too narrow to see are left out, so a row costs its width at most. */
function layOutFlame() {
    const width = flameScroller.clientWidth;
    const scale = width / flame.zoomed.total;
    /** @type {FlameBox[]} */
    let row = [{call: flame.zoomed, x: 0, width, isAbove: false}];

    flame.rows = [];
    for (let call = flame.zoomed.above; call; call = call.above)
        flame.rows.push([{call, x: 0, width, isAbove: true}]);
    flame.rows.reverse();
    while (row.length > 0) {
        flame.rows.push(row);
        row = row.flatMap(({call: upper, x}) => upper.beneath.map(call => {
            const box = {call, x, width: call.total * scale, isAbove: false};

            x += box.width;
            return box;
        }).filter(box => box.width >= FLAME_NARROWEST));
    }
    byId('flame-overflow').style.height = `${flame.rows.length * ROW_HEIGHT + 1}px`;
}

/**
 * A function has the same colour wherever it is.
 * @param {FlameBox} box
 */
function flameColor({call, isAbove}) {
    let hash = 0;

    if (flame.matches && !(flame.isBottomUp && flame.chosen && flame.names.length > 1))
        return flame.matches.has(call) ? 'path' : 'dimmed';
    if (isAbove || call.folded)
        return 'dimmed';
    if (!call.above || !call.above.above)
        return 'other';
    for (let i = 0; i < call.name.length; i++)
        hash = (hash * 31 + call.name.charCodeAt(i)) % 65521;
    return `flame${hash % 4}`;
}

function drawFlame() {
    const {pen, color} = startDrawing(flameCanvas, flameScroller);
    const top = Math.round(flameScroller.scrollTop);
    const first = Math.floor(top / ROW_HEIGHT);
    const count = Math.ceil(flameScroller.clientHeight / ROW_HEIGHT) + 1;

    // It takes no room, so that the rows alone set the height.
    flameCanvas.style.marginBottom = `-${flameScroller.clientHeight}px`;
    flame.rows.slice(first, first + count).forEach((row, i) => {
        const y = (first + i) * ROW_HEIGHT - top;

        for (const box of row) {
            const fill = flameColor(box);

            pen.fillStyle = color(fill);
            pen.fillRect(box.x, y + 1, box.width > 3 ? box.width - 1 : box.width, ROW_HEIGHT - 1);
            pen.fillStyle = color(fill === 'dimmed' ? 'quiet' : 'ink');
            drawLabel(pen, box.call.name, box.x, y, box.width);
        }
    });
}

function showFlame() {
    layOutFlame();
    drawFlame();
}

/** @param {Call} call */
function describeAmounts(call) {
    return flame.isBottomUp ? formatFlameShare(call.total) :
        `total ${formatFlameShare(call.total)} · self ${formatFlameShare(call.self)}`;
}

/** @param {string[]} names */
function zoomFlame(names) {
    const help = flame.isBottomUp ?
        'Functions are as wide as their own share, with their callers beneath.' : 'Callers are above.';

    flame.names = names;
    flame.zoomed = followNames(flame.calls[0], names);
    byId('tooltip').hidden = true;
    byId('flame-help').textContent =
        `${flame.zoomed.name}: ${describeAmounts(flame.zoomed)}. ${help} Click a call or use the arrows to zoom.`;
    showFlame();
    announce('panel');
}

/** @param {number} amount */
function formatFlameShare(amount) {
    const {measure} = flames[flame.tree];

    return `${flameMeasures[measure].format(amount)} (${(100 * amount / flame.calls[0].total).toFixed(1)}%)`;
}

/**
 * Top down, part of a function's time may be in calls that are too small to be in the graph.
 * @param {{program: string, name: string}} chosen @param {number} drawn
 */
function describeChosen({program, name}, drawn) {
    const table = tables.find(({key}) => key === 'hot_functions');
    const listed = table && flames[flame.tree].measure === 0 && table.rows.find(row =>
        strings[Number(row[0])] === name && strings[Number(row[1])] === program);
    const total = listed ? 1000 * Number(listed[table.columns.findIndex(c => c.name === 'total')]) : drawn;

    if (flame.isBottomUp)
        return `${formatFlameShare(drawn)} in ${program}` +
            (listed ? ` itself, and ${formatFlameShare(total)} with its callees` : '');
    return `${formatFlameShare(total)} in ${program}` +
        (total - drawn >= 1000 ? `, of which ${formatFlameShare(total - drawn)} is in small calls` : '');
}

/** Bottom up, only the functions themselves count, and not where they are callers. */
function searchFlame() {
    const {chosen} = flame;
    const query = flameSearchBox.value.trim().toLowerCase();
    const candidates = flame.calls.filter(({above}) =>
        above && (!flame.isBottomUp || !above.above || !above.above.above));
    const matches = new Set(candidates.filter(call => !chosen ? call.name.toLowerCase().includes(query) :
        call.name === chosen.name && call.above !== flame.calls[0] && namesDownTo(call)[0] === chosen.program));
    const sum = sumOfMatches(flame.calls, matches);

    flame.matches = query ? matches : null;
    byId('flame-matches').textContent =
        chosen ? describeChosen(chosen, sum) : query ? `${formatFlameShare(sum)} found` : '';
    drawFlame();
    announce('panel');
}

/** @param {number} tree @param {boolean} isBottomUp @param {string[]} names */
function chooseFlame(tree, isBottomUp, names) {
    Object.assign(flame, {tree, isBottomUp});
    flame.calls = callsOf(isBottomUp ? flames[tree].bottomUp : flames[tree].topDown, flames[tree].sum);
    markPressed(byId('flame-measures'), tree);
    markPressed(byId('flame-directions'), Number(isBottomUp));
    zoomFlame(names);
    searchFlame();
}

/**
 * Shows a function with its callers or, if it has no share of its own, marks it in its program.
 * @param {number} measure @param {string} program @param {string} name
 */
function revealFunction(measure, program, name) {
    const tree = Math.max(0, flames.findIndex(other => other.measure === measure));

    flame.chosen = {program, name};
    flameSearchBox.value = name;
    flameScroller.scrollTop = 0;
    chooseFlame(tree, true, [program, name]);
    if (namesDownTo(flame.zoomed).length < 2)
        chooseFlame(tree, false, [program]);
    scrollToPanel('flame');
}

/** @param {KeyboardEvent} event */
function stepThroughFlame(event) {
    const {above, beneath} = flame.zoomed;
    const siblings = above ? above.beneath : [];
    const place = siblings.indexOf(flame.zoomed);
    /** @type {Record<string, ?Call>} */
    const targets =
        {ArrowUp: above, ArrowDown: beneath[0], ArrowLeft: siblings[place - 1], ArrowRight: siblings[place + 1]};

    if (!event.key.startsWith('Arrow'))
        return;
    event.preventDefault();
    zoomFlame(namesDownTo(targets[event.key] || flame.zoomed));
}

/** @param {MouseEvent} event */
function callAt({offsetX, offsetY}) {
    const row = flame.rows[Math.floor((offsetY + flameScroller.scrollTop) / ROW_HEIGHT)] || [];
    const box = row.find(({x, width}) => x <= offsetX && offsetX < x + width);

    return box && box.call;
}

/** @param {PointerEvent} event */
function describeCall(event) {
    const call = callAt(event);

    flameCanvas.style.cursor = call ? 'pointer' : '';
    placeTooltip(event, ...call ? [
        element('p', '', call.name),
        element('p', 'quiet', describeAmounts(call)),
    ] : []);
}

function startFlame() {
    if (flames.length === 0)
        return;
    byId('flame').hidden = false;
    byId('flame-measures').append(...flames.map(({measure}, tree) =>
        linkTo(flameMeasures[measure].title, () => chooseFlame(tree, flame.isBottomUp, flame.names), '')));
    [...byId('flame-directions').children].forEach((button, i) =>
        button.addEventListener('click', () => chooseFlame(flame.tree, i === 1, flame.names.slice(0, 1))));
    flameCanvas.addEventListener('keydown', stepThroughFlame);
    flameCanvas.addEventListener('click', event => zoomFlame(namesDownTo(callAt(event) || flame.zoomed)));
    flameCanvas.addEventListener('pointermove', describeCall);
    flameCanvas.addEventListener('pointerleave', event => placeTooltip(event));
    flameSearchBox.addEventListener('input', () => {
        flame.chosen = null;
        searchFlame();
    });
    flameScroller.addEventListener('scroll', drawFlame);
    byId('flame-all').addEventListener('click', () => zoomFlame([]));
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', drawFlame);
    chooseFlame(0, false, []);
    // The height stays put, so that zooming does not move the page.
    flameScroller.style.height = `${Math.max(flame.rows.length, 12) * ROW_HEIGHT + 3}px`;
    new ResizeObserver(() => requestAnimationFrame(showFlame)).observe(flameScroller);
}
