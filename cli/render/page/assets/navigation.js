// navigation: the pointer and the keys on the timeline.

const ZOOM_STEP = 1.5;
const PAN_STEP = 0.15;
const DRAG_THRESHOLD = 4;

function showWholeBuild() {
    showRange(0, buildEnd);
}

function fitSelection() {
    if (view.selected)
        reveal(view.selected.work, view.selected.index, view.companion);
}

/** @type {[string[], () => void][]} */
const keyActions = [
    [['w', '+', '='], () => zoomBy(ZOOM_STEP)],
    [['s', '-'], () => zoomBy(1 / ZOOM_STEP)],
    [['a', 'arrowleft'], () => panBy(-PAN_STEP)],
    [['d', 'arrowright'], () => panBy(PAN_STEP)],
    [['0'], showWholeBuild],
    [['f'], fitSelection],
    [['/'], () => byId('search').focus()],
    [['i'], () => toggleDetailsFocus()],
    [['escape'], () => clearView()],
];

/** @param {KeyboardEvent} event */
function handleKey(event) {
    const entry = keyActions.find(([keys]) => keys.includes(event.key.toLowerCase()));
    // In a panel that has arrows of its own, they do not pan.
    const isTaken = event.key.startsWith('Arrow') && event.target instanceof Element &&
        event.target.closest('#table, #flame, aside');

    if (!entry || isTaken || event.ctrlKey || event.metaKey || event.altKey ||
        event.target instanceof HTMLInputElement)
        return;
    event.preventDefault();
    entry[1]();
}

/** @param {WheelEvent} event */
function handleWheel(event) {
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    const pans = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);

    // The wheel alone scrolls, as it does everywhere. A pinch comes as Ctrl and the wheel.
    if (!pans && !event.ctrlKey && !event.metaKey)
        return;
    event.preventDefault();
    if (pans)
        panBy((event.deltaX || event.deltaY) * pixels / axisWidth());
    else
        zoomBy(Math.exp(-event.deltaY * pixels / 400), timeAt(Math.max(event.offsetX, GUTTER_WIDTH)));
}

/** @param {number} x @param {number} y */
function describePoint(x, y) {
    const item = itemAt(x, y);
    const chart = Math.floor((y - chartsTop()) / CHART_HEIGHT);

    if (item) {
        const {work, index} = item;
        return `${strings[work.name[index]]} · ${formatDuration(work.wall[index])}`;
    }
    if (x < GUTTER_WIDTH || chart < 0 || chart >= charts.length)
        return '';
    const value = charts.values[chart][chartPointAt(chart, timeAt(x))];
    return value === undefined ? '' :
        `${formatChartValue(chart, value)} at ${formatInstant(timeAt(x))}`;
}

/**
 * Beside the pointer, on the side that has more room. No text hides it.
 * @param {PointerEvent} event @param {...(Node|string)} content
 */
function placeTooltip({clientX: x, clientY: y}, ...content) {
    const tooltip = byId('tooltip');
    const {clientWidth: width} = document.documentElement;

    tooltip.replaceChildren(...content);
    tooltip.hidden = !tooltip.textContent;
    tooltip.style.left = x < width / 2 ? `${x + 12}px` : '';
    tooltip.style.right = x < width / 2 ? '' : `${width - x + 12}px`;
    tooltip.style.top = `${Math.min(y + 16, innerHeight - tooltip.offsetHeight)}px`;
}

function followPointer() {
    /** @type {?{x: number, y: number, from: number, top: number, moved: boolean}} */
    let drag = null;

    canvas.addEventListener('pointerdown', event => {
        if (event.button !== 0)
            return;
        drag = {x: event.x, y: event.y, from: view.from, top: scroller.scrollTop, moved: false};
        canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener('pointermove', event => {
        const length = view.to - view.from;

        if (!drag) {
            placeTooltip(event, describePoint(event.offsetX, event.offsetY));
        } else if (drag.moved || Math.hypot(event.x - drag.x, event.y - drag.y) > DRAG_THRESHOLD) {
            drag.moved = true;
            scroller.scrollTop = drag.top + drag.y - event.y;
            showRange(drag.from + (drag.x - event.x) / axisWidth() * length, length);
        }
    });
    canvas.addEventListener('pointerup', event => {
        const item = itemAt(event.offsetX, event.offsetY);

        if (drag && !drag.moved)
            selectItem(item && item.work === timings ?
                {work: programs, index: timings.program[item.index]} : item);
        drag = null;
    });
    canvas.addEventListener('pointercancel', () => { drag = null; });
}

function startNavigation() {
    const hideTooltip = () => { byId('tooltip').hidden = true; };

    followPointer();
    onChange('range', hideTooltip);
    canvas.addEventListener('pointerleave', hideTooltip);
    canvas.addEventListener('wheel', handleWheel, {passive: false});
    canvas.addEventListener('dblclick', fitSelection);
    document.addEventListener('keydown', handleKey);
    byId('zoom-in').addEventListener('click', () => zoomBy(ZOOM_STEP));
    byId('zoom-out').addEventListener('click', () => zoomBy(1 / ZOOM_STEP));
    byId('zoom-all').addEventListener('click', showWholeBuild);
}
