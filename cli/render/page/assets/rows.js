// rows: those of the table that is shown. Only the ones in sight, and the one that has the focus, are in
// the document. The table is one stop for Tab, and the arrows move within it.

const TABLE_ROW_HEIGHT = 26;
const TABLE_WINDOW_ROWS = 24;
const TABLE_PAGE_ROWS = 15;
// Browsers cap an element's height, at about 17 million pixels in Firefox.
const TABLE_TALLEST = 1e7;

/** @type {Cell[][]} */
let sortedRows = [];
/** @type {Map<number, HTMLElement>} By position. */
const rowElements = new Map();
let currentRow = 0;

/** @param {number} position */
function makeRowElement(position) {
    const row = sortedRows[position];
    const cells = shownTable.columns.map((column, i) =>
        element('span', column.type === 'text' ? 'text' : '', formatCell(row[i], column)));
    const line = element('div', `row ${rowClass(row)}`, ...cells);

    for (const cell of cells) {
        cell.setAttribute('role', 'cell');
        cell.title = cell.className ? cell.textContent || '' : '';
    }
    line.setAttribute('role', 'row');
    line.addEventListener('focus', () => {
        currentRow = position;
        markRows();
    });
    line.addEventListener('click', () => openRow(row));
    return line;
}

function markRows() {
    for (const [position, line] of rowElements) {
        line.tabIndex = position === currentRow ? 0 : -1;
        line.setAttribute('aria-selected', String(isRowSelected(sortedRows[position])));
    }
}

/** How much taller the rows are than a browser allows. */
function excessHeight() {
    return Math.max(0, sortedRows.length * TABLE_ROW_HEIGHT - TABLE_TALLEST);
}

function showRowWindow() {
    const {scrollTop, scrollHeight, clientHeight} = byId('table');
    const skipped = excessHeight() * scrollTop / Math.max(1, scrollHeight - clientHeight);
    const first = Math.max(0, Math.floor((scrollTop + skipped) / TABLE_ROW_HEIGHT) - 2);
    const wanted = [...new Set([currentRow, ...indexes({length: TABLE_WINDOW_ROWS}).map(i => first + i)])]
        .filter(position => position < sortedRows.length).sort((a, b) => b - a);
    /** @type {?HTMLElement} */
    let next = null;

    for (const [position, line] of rowElements)
        if (!wanted.includes(position) && rowElements.delete(position))
            line.remove();
    // A row that stays is not moved, since that would take the focus from it.
    for (const position of wanted) {
        /** @type {HTMLElement} */
        const line = rowElements.get(position) || byId('rows').insertBefore(makeRowElement(position), next);

        line.style.top = `${Math.min(position * TABLE_ROW_HEIGHT - skipped, TABLE_TALLEST)}px`;
        rowElements.set(position, next = line);
    }
    markRows();
}

/** @param {Cell[][]} rows */
function showRows(rows) {
    const hadFocus = byId('rows').contains(document.activeElement);
    const current = rows.indexOf(sortedRows[currentRow]);

    sortedRows = rows;
    currentRow = 0;
    rowElements.clear();
    byId('rows').replaceChildren();
    byId('rows').style.height = `${Math.min(rows.length * TABLE_ROW_HEIGHT, TABLE_TALLEST)}px`;
    byId('table').scrollTop = 0;
    showRowWindow();
    if (hadFocus)
        focusRow(current);
}

/** @param {number} position */
function focusRow(position) {
    const table = byId('table');
    const room = table.scrollHeight - table.clientHeight;
    const shrink = room / Math.max(1, room + excessHeight());

    currentRow = Math.max(0, Math.min(position, sortedRows.length - 1));
    table.scrollTop = Math.min(currentRow * TABLE_ROW_HEIGHT * shrink,
        Math.max(table.scrollTop, ((currentRow + 2) * TABLE_ROW_HEIGHT - table.clientHeight) * shrink));
    showRowWindow();
    rowElements.get(currentRow)?.focus();
}

/** @param {KeyboardEvent} event */
function handleRowKey(event) {
    /** @type {Record<string, number>} */
    const moves = {
        ArrowDown: 1, ArrowUp: -1, PageDown: TABLE_PAGE_ROWS, PageUp: -TABLE_PAGE_ROWS,
        End: sortedRows.length, Home: -sortedRows.length,
    };

    if (event.key === 'Enter')
        openRow(sortedRows[currentRow]);
    else if (event.key in moves)
        focusRow(currentRow + moves[event.key]);
    else
        return;
    event.preventDefault();
}
