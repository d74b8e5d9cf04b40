// tables: those of the answer, each under a tab.

/** @typedef {Table & {sortColumn: number, descending: boolean}} SortedTable -1 is its own order. */

const SAMPLED_ROWS = 50;
const WIDE_TEXT = 16;
// As in struct subject.
const Subject = {NONE: 0, STEP: 1, PROGRAM: 2, PROGRAM_NAME: 3, FUNCTION: 4, FILE: 5, CAUSE: 6, CHANGE: 7};

/** @type {SortedTable[]} */
const tables = answer.flatMap(({table}) => table ? [{
    ...table,
    sortColumn: table.columns.findIndex(({name}) => name === table.sortedBy),
    descending: true,
}] : []);
let shownTable = tables[0];

/** @param {Cell[]} row */
function subjectOf(row) {
    const [kind, index, failed, name] = /** @type {number[]} */ (row.slice(shownTable.columns.length));

    return {kind, index, failed, name};
}

/** @param {Cell[]} row */
function openRow(row) {
    const {kind, index, name} = subjectOf(row);
    const first = formatCell(row[0], shownTable.columns[0]);

    if (kind === Subject.STEP || kind === Subject.PROGRAM)
        reveal(kind === Subject.STEP ? steps : programs, index);
    else if (kind === Subject.PROGRAM_NAME)
        showGroup(`program:${first}`);
    else if (kind === Subject.FILE)
        showGroup(`file:${formatPath(strings[name])}`);
    else if (kind === Subject.CAUSE || kind === Subject.CHANGE)
        showGroup(`${kind === Subject.CAUSE ? 'cause' : 'change'}:${index + 1}`);
    else if (kind === Subject.FUNCTION)
        revealFunction(index, strings[name], first);
}

/** @param {Cell[]} row */
function rowClass(row) {
    const {kind, index, failed} = subjectOf(row);

    if (failed || (kind === Subject.STEP && isCulprit(steps, index)))
        return 'opens failed';
    return kind === Subject.STEP && gains.has(index) ? 'opens critical' : kind === Subject.NONE ? '' : 'opens';
}

/** @param {Cell[]} row */
function isRowSelected(row) {
    const {kind, index} = subjectOf(row);

    return view.selected !== null && view.selected.index === index &&
        kind === (view.selected.work === steps ? Subject.STEP : Subject.PROGRAM);
}

/**
 * A search hides the steps that it does not find.
 * @param {Cell[]} row
 */
function isFound(row) {
    return subjectOf(row).kind !== Subject.STEP || isMatch(steps, subjectOf(row).index);
}

/**
 * Long texts share the spare room, and give way so that numbers stay in sight.
 * @param {{name: string, type?: string}} column @param {number} index
 */
function columnWidth(column, index) {
    const length = Math.max(column.name.length + 2,
        ...shownTable.rows.slice(0, SAMPLED_ROWS).map(row => formatCell(row[index], column).length));

    if (column.type !== 'text')
        return `max(${column.name === '#' ? '0px' : 'var(--number)'}, ${length * 0.9 + 1}ch)`;
    return `minmax(${Math.min(length + 1, WIDE_TEXT)}ch, ${Math.min(length, 100)}fr)`;
}

function sortedAndFound() {
    const {columns, sortColumn, descending} = shownTable;
    const rows = shownTable.rows.filter(isFound);
    const sign = descending ? -1 : 1;
    /** @param {Cell[]} row */
    function key(row) {
        const cell = row[sortColumn];

        return Array.isArray(cell) ? cell[0] : columns[sortColumn].type === 'text' ? strings[cell] : cell;
    }

    return sortColumn < 0 ? rows : rows.sort((a, b) => key(a) < key(b) ? -sign : key(a) > key(b) ? sign : 0);
}

function refreshTable() {
    const {rows, note, sortColumn, descending} = shownTable;
    const shown = sortedAndFound();

    [...byId('headings').children].forEach((heading, column) => heading.setAttribute('aria-sort',
        column !== sortColumn ? 'none' : descending ? 'descending' : 'ascending'));
    byId('table-note').textContent = shown.length < rows.length ?
        `The search found ${formatCount(shown.length)} of ${formatCount(rows.length)}. Esc clears it.` : note || '';
    showRows(shown);
}

/** @param {{name: string, type?: string}} column @param {number} index */
function tableHeading({name, type}, index) {
    const label = name.charAt(0).toUpperCase() + name.slice(1);
    const heading = element('span', type === 'text' ? 'text' : '', label && linkTo(label, () => {
        shownTable.descending = shownTable.sortColumn === index ? !shownTable.descending : type !== 'text';
        shownTable.sortColumn = index;
        refreshTable();
    }));

    heading.setAttribute('role', 'columnheader');
    return heading;
}

/** @param {SortedTable} table */
function showTable(table) {
    shownTable = table;
    markPressed(byId('tabs'), tables.indexOf(table));
    byId('table').style.setProperty('--columns', table.columns.map(columnWidth).join(' '));
    byId('headings').replaceChildren(...table.columns.map(tableHeading));
    refreshTable();
    announce('panel');
}

function startTables() {
    byId('tables').hidden = tables.length === 0;
    if (tables.length === 0)
        return;
    byId('tabs').append(...tables.map(table => linkTo(table.title || '', () => showTable(table), '')));
    byId('table').addEventListener('scroll', showRowWindow);
    byId('rows').addEventListener('keydown', handleRowKey);
    onChange('selection', markRows);
    onChange('matches', () => shownTable.rows.some(row => subjectOf(row).kind === Subject.STEP) && refreshTable());
    showTable(shownTable);
}
