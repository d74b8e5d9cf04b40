// timeline: the canvas. The axis and the charts stay in place while the lanes scroll between them.

const AXIS_HEIGHT = 22;
const GUTTER_WIDTH = 96;
const canvas = /** @type {HTMLCanvasElement} */ (byId('canvas'));
const scroller = byId('scroller');
const chartsHeight = charts.length * CHART_HEIGHT;
const timelineHeight = AXIS_HEIGHT + laneRows.length * ROW_HEIGHT + 6 + chartsHeight;
let framePending = false;

function chartsTop() {
    return laneRows.length > 0 ? scroller.clientHeight - chartsHeight : AXIS_HEIGHT;
}

function axisWidth() {
    return Math.max(1, scroller.clientWidth - GUTTER_WIDTH);
}

/** @param {number} x */
function timeAt(x) {
    return view.from + (x - GUTTER_WIDTH) / axisWidth() * (view.to - view.from);
}

/** @param {number} row */
function rowTop(row) {
    return AXIS_HEIGHT + row * ROW_HEIGHT - Math.round(scroller.scrollTop);
}

/** @param {number} y */
function rowAt(y) {
    return Math.floor((y - rowTop(0)) / ROW_HEIGHT);
}

/**
 * The row of a program, or of a step's first; -1 for none.
 * @param {Item} item
 */
function rowOf({work, index}) {
    const program = work === steps ? steps.first[index] : index;

    return laneRows.findIndex(({work: shown, items}) => shown === programs &&
        items[firstPassing(0, items.length, at => items[at] >= program)] === program);
}

/**
 * What is at that point, or within two pixels.
 * @param {number} x @param {number} y @returns {?Item}
 */
function itemAt(x, y) {
    const row = laneRows[rowAt(y)];

    if (!row || x < GUTTER_WIDTH || y < AXIS_HEIGHT || y >= chartsTop())
        return null;
    for (const slack of [0, 2]) {
        const index = row.items[firstEndingAfter(row, timeAt(x - slack))];

        if (index !== undefined && row.work.start[index] <= timeAt(x + slack))
            return {work: row.work, index};
    }
    return null;
}

/** @param {Frame} frame */
function drawAxis(frame) {
    const {pen} = frame;
    const least = 90 / frame.scale;
    const power = 10 ** Math.max(0, Math.floor(Math.log10(least)));
    const roundTimes = [15, 30, 60, 120, 300, 600, 1800, 3600].map(seconds => seconds * 1e6);
    const tick = (least > 1e7 && roundTimes.find(time => time >= least)) ||
        power * ([1, 2, 5].find(factor => factor * power >= least) || 10);
    const first = Math.ceil(view.from / tick);

    for (let i = 0; i <= (frame.right - frame.left) / 90; i++) {
        const x = Math.round(pixelOf(frame, (first + i) * tick));

        pen.fillStyle = frame.color('line');
        pen.fillRect(x, 4, 1, scroller.clientHeight);
        pen.fillStyle = frame.color('quiet');
        pen.fillText(formatInstant((first + i) * tick, tick), x + 4, AXIS_HEIGHT / 2);
    }
}

/** @param {Frame} frame @param {Item} item */
function drawSelection(frame, item) {
    const {pen} = frame;
    const x = Math.max(pixelOf(frame, item.work.start[item.index]), frame.left);
    const end = Math.min(pixelOf(frame, endOf(item.work, item.index)), frame.right);
    const rows = item.work === steps && gains.has(item.index) ? [0, rowOf(item)] : [rowOf(item)];

    if (end < x)
        return;
    pen.strokeStyle = frame.color('ink');
    pen.lineWidth = 2;
    for (const row of rows)
        pen.strokeRect(x, rowTop(row) + 1, Math.max(end - x, 1), ROW_HEIGHT - 1);
}

/** @param {Frame} frame */
function drawLanes(frame) {
    const {pen} = frame;
    const last = Math.min(rowAt(chartsTop()), laneRows.length - 1);

    pen.save();
    pen.beginPath();
    pen.rect(0, AXIS_HEIGHT, frame.right, chartsTop() - AXIS_HEIGHT);
    pen.clip();
    for (let i = Math.max(0, rowAt(AXIS_HEIGHT)); i <= last; i++) {
        const row = laneRows[i];
        const y = rowTop(i);

        if (row.label)
            drawLaneLabel(frame, row.label, y, row.work === steps ? 'critical' :
                row.items.length === 0 ? 'ink' : 'quiet', row.items.length === 0);
        for (const block of blocksInSight(frame, row))
            drawBlock(frame, row, block, y);
    }
    for (const item of [view.selected, view.companion])
        if (item)
            drawSelection(frame, item);
    pen.restore();
}

/**
 * A failure may be too short to see, or in a lane that is out of sight.
 * @param {Frame} frame
 */
function drawFailures(frame) {
    const {pen} = frame;
    const ends = [...[...fatalSteps].map(step => endOf(steps, step)),
        ...[...fatalPrograms].filter(program => program >= 0).map(program => endOf(programs, program))];

    for (const end of ends.filter(time => view.from <= time && time <= view.to)) {
        const x = Math.min(Math.round(pixelOf(frame, end)), frame.right - 1);
        const left = Math.max(x - 43, 0);

        pen.fillStyle = frame.color('failed');
        pen.fillRect(x - 1, 2, 2, chartsTop() - 2);
        pen.fillRect(left, 2, 44, AXIS_HEIGHT - 4);
        pen.fillStyle = frame.color('on-failed');
        pen.fillText('failed', left + 7, AXIS_HEIGHT / 2 + 1);
        frame.marks.push('failed');
    }
}

/**
 * Fits a canvas to its place, which clears it.
 * @param {HTMLCanvasElement} target @param {HTMLElement} place
 */
function startDrawing(target, place) {
    const pen = /** @type {CanvasRenderingContext2D} */ (target.getContext('2d'));
    const {clientWidth: width, clientHeight: height} = place;
    const style = getComputedStyle(target);
    /** @type {Record<string, string>} */
    const colors = {};
    /** @param {string} name */
    const color = name => colors[name] || (colors[name] = style.getPropertyValue(`--${name}`));

    target.width = Math.round(width * devicePixelRatio);
    target.height = Math.round(height * devicePixelRatio);
    target.style.width = `${width}px`;
    target.style.height = `${height}px`;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = '11px system-ui, sans-serif';
    pen.textBaseline = 'middle';
    return {pen, color};
}

/** @returns {Frame} */
function startFrame() {
    const {clientWidth: width, clientHeight: height} = scroller;
    const drawing = startDrawing(canvas, scroller);

    byId('overflow').style.height = `${Math.max(0, timelineHeight - height)}px`;
    return {
        ...drawing,
        left: GUTTER_WIDTH,
        right: width,
        scale: axisWidth() / (view.to - view.from),
        slices: 0,
        blocks: 0,
        marks: [],
    };
}

function drawTimeline() {
    const frame = startFrame();

    framePending = false;
    drawAxis(frame);
    drawLanes(frame);
    drawFailures(frame);
    for (const chart of indexes(charts))
        drawChart(frame, chart, chartsTop() + chart * CHART_HEIGHT);
    return frame;
}

function requestFrame() {
    if (!framePending)
        requestAnimationFrame(drawTimeline);
    framePending = true;
}

function scrollToSelection() {
    const y = view.selected ? rowTop(rowOf(view.selected)) : AXIS_HEIGHT;

    if (y < AXIS_HEIGHT || y + ROW_HEIGHT > chartsTop())
        scroller.scrollTop += y - chartsTop() / 2;
    scrollToPanel('timeline');
}

function showLegend() {
    const entries = coloredPrograms.map((name, rank) => [strings[name].slice(0, 20), `program${rank}`]);

    if (path.length > 0)
        entries.push(['critical path', 'critical']);
    if (timings.length > 0)
        entries.push(['phase of a compile', 'span']);
    if (findings.some(isFatal))
        entries.push(['made the build fail', 'failed']);
    for (const [name, color] of entries) {
        const swatch = element('i', '');

        swatch.style.background = `var(--${color})`;
        byId('legend').append(element('span', '', swatch, name));
    }
}

function startTimeline() {
    byId('timeline').hidden = programs.length + charts.length === 0;
    scroller.style.height = `${timelineHeight + 2}px`;
    showLegend();
    onChange('matches', countRowMatches);
    onChange('matches', requestFrame);
    onChange('range', requestFrame);
    onChange('selection', requestFrame);
    onChange('reveal', scrollToSelection);
    scroller.addEventListener('scroll', requestFrame);
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', requestFrame);
    new ResizeObserver(requestFrame).observe(scroller);
    drawTimeline();
}
