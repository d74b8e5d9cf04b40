// lanes: the rows of the timeline, and how one is drawn. A row's slices are in order of time.

/**
 * @typedef {object} Row
 * @property {string} label Empty but for the first row of a lane.
 * @property {Work} work
 * @property {number[]} items
 * @property {number[]} ends The latest end so far, which is in order even where items overlap.
 * @property {?Uint32Array} matchesBefore For each position, how many items before it match.
 */
/**
 * @typedef {object} Frame
 * @property {CanvasRenderingContext2D} pen
 * @property {number} left Where the axis starts, in pixels.
 * @property {number} right
 * @property {number} scale Pixels per microsecond.
 * @property {(name: string) => string} color
 * @property {number} slices How many were looked at. With `blocks`, the work that the frame took.
 * @property {number} blocks How many were drawn.
 * @property {string[]} marks The labels of the moments that were marked.
 */
/**
 * @typedef {object} Block A slice, or a run of narrow ones that look alike.
 * @property {number} item
 * @property {number} x
 * @property {number} width
 * @property {string} color
 * @property {boolean} critical
 * @property {boolean} narrow
 */

const ROW_HEIGHT = 18;
const LABEL_CHARACTER_WIDTH = 6;
const coloredPrograms = build.coloredPrograms[0];

/** @param {string} label @param {Work} work @param {number[]} items @returns {Row} */
function makeRow(label, work, items) {
    return {label, work, items, ends: [], matchesBefore: null};
}

/** @param {Row} row */
function withEnds(row) {
    let latest = 0;

    row.ends = row.items.map(item => latest = Math.max(latest, endOf(row.work, item)));
    return row;
}

/** @typedef {{rows: Row[], open: number[]}} Nest A row for each depth, and the ends of what is open. */

/** @param {Nest} nest @param {Work} work @param {number} item */
function addNested({rows, open}, work, item) {
    while (open.length > 0 && open[open.length - 1] <= work.start[item])
        open.pop();
    if (rows.length === open.length)
        rows.push(makeRow('', work, []));
    rows[open.length].items.push(item);
    open.push(endOf(work, item));
}

/** By invocation and then by lane: its programs, and the phases within them. */
function nestLanes() {
    /** @type {{runs: Nest, spans: Nest}[][]} */
    const groups = [];
    /** @param {number} program */
    function laneOf(program) {
        const [group, lane] = [Math.max(invocationOf(program), 0), programs.lane[program]];
        const lanes = groups[group] || (groups[group] = []);

        return lanes[lane] || (lanes[lane] = {runs: {rows: [], open: []}, spans: {rows: [], open: []}});
    }

    for (const program of indexes(programs))
        addNested(laneOf(program).runs, programs, program);
    for (const span of indexes(timings).filter(i => timings.kind[i] === Timing.SPAN))
        addNested(laneOf(timings.program[span]).spans, timings, span);
    return groups;
}

/** The critical path, and then each invocation's lanes under its title. */
function makeRows() {
    const pathRows = path.length > 0 ? [makeRow('Critical path', steps, path.step)] : [];

    return pathRows.concat(nestLanes().flatMap((lanes, group) => {
        const title = invocations.length > 1 ? [makeRow(strings[invocations.title[group]], programs, [])] : [];
        let jobs = 0;

        return title.concat(lanes.flatMap(({runs, spans}, lane) => {
            runs.rows[0].label = lane >= build.schedulerLanes[0] ? `Job ${++jobs}` : 'Scheduler';
            return [...runs.rows, ...spans.rows];
        }));
    })).map(withEnds);
}

const laneRows = makeRows();

function countRowMatches() {
    for (const row of laneRows) {
        const matches = view.matches && view.matches.get(row.work);
        const counts = new Uint32Array(matches ? row.items.length + 1 : 0);

        if (matches)
            row.items.forEach((item, at) => { counts[at + 1] = counts[at] + matches[item]; });
        row.matchesBefore = matches ? counts : null;
    }
}

/** @param {Row} row @param {number} time @param {number} [low] */
function firstEndingAfter(row, time, low = 0) {
    const {ends} = row;
    let reach = 1;

    // The answer is usually near `low`.
    while (low + reach < ends.length && ends[low + reach] <= time)
        reach *= 2;
    return firstPassing(low, Math.min(low + reach, ends.length), at => ends[at] > time);
}

/** @param {Frame} frame @param {number} time */
function pixelOf(frame, time) {
    return frame.left + (time - view.from) * frame.scale;
}

/**
 * The colour of the items from `at` up to `next`.
 * @param {Row} row @param {number} at @param {number} next
 */
function sliceColor(row, at, next) {
    const item = row.items[at];

    if (row.work === timings)
        return view.matches && !isMatch(programs, timings.program[item]) ? 'dimmed' : 'span';
    if (row.matchesBefore) {
        if (row.matchesBefore[next] === row.matchesBefore[at])
            return 'dimmed';
        if (next > at + 1)
            return 'link';
    }
    if (isCulprit(row.work, item))
        return 'failed';
    if (row.work === steps)
        return 'path';
    const rank = coloredPrograms.indexOf(programs.programName[item]);
    return rank >= 0 ? `program${rank}` : row.matchesBefore ? 'program0' : 'other';
}

/**
 * As much of the name as fits in a box of one row.
 * @param {CanvasRenderingContext2D} pen @param {string} name
 * @param {number} x @param {number} y @param {number} width
 */
function drawLabel(pen, name, x, y, width) {
    const room = Math.floor((width - 6) / LABEL_CHARACTER_WIDTH);

    if (room >= 3)
        pen.fillText(name.length > room ? `${name.slice(0, room - 1)}…` : name, x + 3,
            y + ROW_HEIGHT / 2 + 1, width - 6);
}

/** @param {Frame} frame @param {Row} row @param {Block} block @param {number} y */
function drawBlock(frame, row, block, y) {
    const {pen} = frame;
    const {x, width, color} = block;
    const inked = block.narrow ? width : width - 1;

    frame.blocks++;
    pen.fillStyle = frame.color(color);
    pen.fillRect(x, y + 1, inked, ROW_HEIGHT - 1);
    if (block.critical) {
        pen.fillStyle = frame.color('critical');
        pen.fillRect(x, y + ROW_HEIGHT - 2, inked, 2);
    }
    if (!block.narrow) {
        pen.fillStyle = frame.color(color === 'dimmed' ? 'quiet' : color === 'failed' ? 'on-failed' : 'ink');
        drawLabel(pen, strings[row.work.name[block.item]], x, y, width);
    }
}

/** @param {Block[]} blocks @param {Block} block */
function addBlock(blocks, block) {
    const last = blocks.length > 0 && blocks[blocks.length - 1];

    if (last && last.narrow && block.narrow && last.x + last.width === block.x &&
        last.color === block.color && last.critical === block.critical)
        last.width += block.width;
    else
        blocks.push(block);
}

/**
 * Slices that end within one pixel count as one, so a row costs its width at most.
 * @param {Frame} frame @param {Row} row
 */
function blocksInSight(frame, row) {
    /** @type {Block[]} */
    const blocks = [];
    let x = frame.left;

    for (let at = firstEndingAfter(row, view.from); at < row.items.length;) {
        const item = row.items[at];

        x = Math.max(x, Math.floor(pixelOf(frame, row.work.start[item])));
        if (x >= frame.right)
            break;
        const end = Math.floor(Math.min(pixelOf(frame, endOf(row.work, item)), frame.right));
        const width = Math.max(1, end - x);
        const next = width > 1 ? at + 1 :
            firstEndingAfter(row, view.from + (x + 1 - frame.left) / frame.scale, at + 1);
        const color = sliceColor(row, at, next);
        const critical = row.work === programs && color !== 'dimmed' && gains.has(programs.step[item]);

        addBlock(blocks, {item, x, width, color, critical, narrow: width <= 3});
        frame.slices++;
        x += width;
        at = next;
    }
    return blocks;
}
