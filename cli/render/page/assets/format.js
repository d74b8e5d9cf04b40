// format: amounts as people read them, and elements. The build's text only ever becomes text nodes.

/** @param {number} us */
function formatDuration(us) {
    const seconds = Math.round(us / 1e6);
    const minutes = Math.round(us / 6e7);
    /** @param {number} count */
    const sixtieths = count => String(count % 60).padStart(2, '0');

    if (us <= 0)
        return us < 0 ? '?' : '0s';
    if (us < 1000)
        return `${Math.round(us)}µs`;
    if (us < 999500)
        return `${Math.round(us / 1000)}ms`;
    if (seconds < 60)
        return `${(us / 1e6).toFixed(1)}s`;
    if (seconds < 3600)
        return `${Math.floor(seconds / 60)}m${sixtieths(seconds)}s`;
    return `${Math.floor(minutes / 60)}h${sixtieths(minutes)}m`;
}

/** @param {number} ns */
function formatNanoseconds(ns) {
    return formatDuration(ns / 1000);
}

/**
 * A time since the start, with enough digits to tell it from one `resolution` later.
 * @param {number} us @param {number} [resolution]
 */
function formatInstant(us, resolution = 1000) {
    const digits = Math.max(0, Math.ceil(6 - Math.log10(resolution) - 1e-9));
    const rounded = Number((us / 1e6).toFixed(digits));
    const seconds = (rounded % 60).toFixed(digits);

    if (rounded < 60)
        return `${seconds}s`;
    return `${Math.floor(rounded / 60)}m${rounded % 60 < 10 ? '0' : ''}${seconds}s`;
}

/** @param {number} bytes */
function formatSize(bytes) {
    const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];
    let unit = 0;

    if (bytes < 0)
        return '?';
    for (; bytes >= 1023.5 && unit + 1 < units.length; unit++)
        bytes /= 1024;
    return `${bytes.toFixed(unit > 0 && bytes < 99.95 ? 1 : 0)} ${units[unit]}`;
}

/** @param {number} count */
function formatCount(count) {
    return count < 0 ? '?' : count.toLocaleString('en-US');
}

/** @type {Record<string, (cell: number) => string>} By a column's type. */
const cellFormats = {
    text: index => strings[index],
    duration: formatDuration,
    instant: formatInstant,
    bytes: formatSize,
    count: formatCount,
};

/** @param {Cell} cell @param {{type?: string}} column */
function formatCell(cell, {type = 'count'}) {
    return Array.isArray(cell) ? strings[cell[1]] : cellFormats[type](cell);
}

/** @param {Columns<'ending'|'status'>} work @param {number} index */
function formatEnding(work, index) {
    const status = work.status[index];

    return ['unknown', `exit ${status}`, `signal ${status}`, 'exec', 'unfinished'][work.ending[index]];
}

/** @param {string} tag @param {string} className @param {...(Node|string)} children */
function element(tag, className, ...children) {
    const made = document.createElement(tag);

    made.className = className;
    made.append(...children);
    return made;
}

/** @param {HTMLElement} group Of buttons. @param {number} pressed */
function markPressed(group, pressed) {
    [...group.children].forEach((button, i) =>
        button.setAttribute('aria-pressed', String(i === pressed)));
}

/** @param {string} text @param {() => void} action */
function linkTo(text, action, className = 'link') {
    const button = element('button', className, text);

    button.addEventListener('click', action);
    return button;
}

/**
 * From the build's folder, if it is in there.
 * @param {string} file
 */
function formatPath(file) {
    const folder = `${programs.length > 0 ? strings[programs.cwd[0]] : ''}/`;

    return folder !== '/' && file.startsWith(folder) ? file.slice(folder.length) : file;
}
