// charts: CPU and memory, on the timeline's axis.

const CHART_HEIGHT = 56;

/** @param {number} chart @param {number} value */
function formatChartValue(chart, value) {
    const unit = strings[charts.unit[chart]];

    if (unit === 'bytes')
        return formatSize(value);
    return unit === 'cores' ? `${value.toFixed(1)} cores` : `${value.toFixed(0)}%`;
}

/** @param {number} chart */
function isBuildMemory(chart) {
    return programs.length > 0 && strings[charts.unit[chart]] === 'bytes';
}

/**
 * The build's peak may lie between two samples, and so above the chart's own.
 * @param {number} chart
 */
function memoryPeak(chart) {
    const point = charts.values[chart].reduce((best, value, i, all) => value > all[best] ? i : best, 0);

    return build.peakBytes[0] >= 0 ? {time: build.peakTime[0], bytes: build.peakBytes[0]} :
        {time: charts.times[chart][point], bytes: charts.peak[chart]};
}

/** @param {Frame} frame @param {number} chart @param {number} y */
function drawPeak(frame, chart, y) {
    const {pen} = frame;
    const {time, bytes} = memoryPeak(chart);
    const x = Math.round(pixelOf(frame, time));
    const label = `peak ${formatSize(bytes)}`;
    const width = pen.measureText(label).width + 6;
    const left = x + width + 2 < frame.right ? x + 2 : x - width - 1;

    if (x < frame.left || x > frame.right)
        return;
    pen.fillStyle = frame.color('panel');
    pen.fillRect(left, y + 2, width, 14);
    pen.fillStyle = frame.color('ink');
    pen.fillRect(x - 1, y + 2, 2, CHART_HEIGHT - 2);
    pen.fillText(label, left + 3, y + 10);
    frame.marks.push(label);
}

/**
 * The value at the top of the chart.
 * @param {number} chart
 */
function chartCeiling(chart) {
    const unit = strings[charts.unit[chart]];
    const capacity = unit === 'cores' ? build.cores[0] : unit === 'percent' ? 100 : 0;

    return Math.max(capacity, charts.peak[chart], isBuildMemory(chart) ? build.peakBytes[0] : 0) || 1;
}

/**
 * The point that holds at that time; -1 before the first.
 * @param {number} chart @param {number} time
 */
function chartPointAt(chart, time) {
    const times = charts.times[chart];

    return firstPassing(0, times.length, point => times[point] > time) - 1;
}

/**
 * Each column of pixels shows its highest value, so that no peak is lost.
 * @param {Frame} frame @param {number} chart @param {number} y
 */
function drawChart(frame, chart, y) {
    const {pen} = frame;
    const times = charts.times[chart];
    const values = charts.values[chart];
    const ceiling = chartCeiling(chart);
    let point = chartPointAt(chart, view.from);

    pen.fillStyle = frame.color(strings[charts.unit[chart]] === 'bytes' ? 'memory' : 'cpu');
    for (let x = frame.left; x < frame.right; x++) {
        let highest = point < 0 ? 0 : values[point];

        while (point + 1 < times.length && pixelOf(frame, times[point + 1]) < x + 1)
            highest = Math.max(highest, values[++point]);
        const height = Math.min(highest / ceiling, 1) * (CHART_HEIGHT - 6);
        pen.fillRect(x, y + CHART_HEIGHT - height, 1, height);
    }
    if (isBuildMemory(chart))
        drawPeak(frame, chart, y);
    drawLaneLabel(frame, strings[charts.label[chart]], y, 'ink');
    pen.fillStyle = frame.color('quiet');
    pen.fillText(`0 to ${formatChartValue(chart, ceiling)}`, 8, y + 25, frame.left - 12);
}

/** @param {Frame} frame @param {string} label @param {number} y @param {string} color */
function drawLaneLabel(frame, label, y, color, isHeading = false) {
    frame.pen.fillStyle = frame.color('line');
    frame.pen.fillRect(0, y, frame.right, 1);
    frame.pen.fillStyle = frame.color(color);
    frame.pen.fillText(label, 8, y + 10, (isHeading ? frame.right : frame.left) - 12);
}
