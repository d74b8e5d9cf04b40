'use strict';
// data: the answer, as page.c writes it, and what the timeline and the flame graph draw, as
// page_data.c and page_flames.c write it. Text is an index into `strings`. Times are microseconds.
// -1 is unmeasured or none.

/** @typedef {number|number[]} Cell A pair is a number to sort by, and its text. */
/**
 * @typedef {object} Table As page_table.c writes it.
 * @property {{name: string, type?: string}[]} columns
 * @property {Cell[][]} rows In a table of the answer, the row's subject follows its cells.
 * @property {string} [key]
 * @property {string} [title]
 * @property {string} [note]
 * @property {string} [sortedBy]
 */
/**
 * @typedef {{kind: string, message: number, advice: number, saving: number, step: number,
 *     otherStep: number, program: number}} Finding
 */
/**
 * @typedef {object} AnswerBlock Each has one kind of content.
 * @property {Table} [facts]
 * @property {Table} [table]
 * @property {Finding[]} [findings]
 * @property {number} [ifNone]
 * @property {number[]} [warnings]
 * @property {number[]} [notes]
 */
/**
 * @template {string} Numbers
 * @template {string} [Lists=never]
 * @typedef {{length: number} & Record<Numbers, number[]> & Record<Lists, number[][]>} Columns
 */
/** @typedef {'name'|'start'|'wall'|'cpu'|'ending'|'status'} WorkColumn */
/** @typedef {Columns<WorkColumn>} Work What steps and programs have in common. */
/** @typedef {Columns<'message'|'cpu', 'steps'>} Causes */

/** @param {string} id */
function byId(id) {
    return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * An array for each column, and none when the table has no rows.
 * @param {Table} table @returns {any}
 */
function columnsOf({columns, rows}) {
    const entries = columns.map(({name}, column) => [name, rows.map(row => row[column])]);

    return {length: rows.length, ...Object.fromEntries(entries)};
}

/**
 * The columns that the timeline shares with the answer's table of steps, which has every step.
 * @param {AnswerBlock[]} blocks
 */
function sharedStepColumns(blocks) {
    const [table] = blocks.flatMap(({table}) => table && table.key === 'steps' ? [table] : []);
    const {step, start, wall = [], CPU, weighted = []} = table ? columnsOf(table) : /** @type {any} */ ({});

    return {
        name: step, start, cpu: CPU,
        wall: wall.map((/** @type {number} */ us) => Math.max(us, 0)),
        weighted: weighted.map((/** @type {Cell} */ cell) => Array.isArray(cell) ? cell[0] : cell),
    };
}

function readData() {
    const data = JSON.parse(byId('data').textContent || '');

    return {
        /** @type {string[]} With their newlines and tabs, as a command needs them. */
        exactStrings: data.strings,
        /** @type {AnswerBlock[]} */
        answer: data.answer,
        /**
         * @type {Columns<'wall'|'startMs'|'ending'|'status'|'hosts'|'schedulerLanes'|'host'|
         *     'cores'|'peakBytes'|'peakTime', 'coloredPrograms'>} It has one row.
         */
        build: columnsOf(data.build),
        /** @type {Columns<'key'|'label'|'type'|'isPeak'>} Each key is a column of `programs`. */
        measures: columnsOf(data.measures),
        /**
         * @type {Columns<WorkColumn|'programName'|'cwd'|'parent'|'pid'|'polled'|'step'|'lane'|
         *     'invocation', 'words'|'outputs'|'inputs'>}
         */
        programs: columnsOf(data.programs),
        /** @type {Columns<WorkColumn|'first'|'weighted', 'after'>} */
        steps: {...columnsOf(data.steps), ...sharedStepColumns(data.answer)},
        /** @type {Columns<'step'|'gain'>} */
        path: columnsOf(data.path),
        /** @type {Columns<'label'|'unit'|'peak', 'times'|'values'>} */
        charts: columnsOf(data.charts),
        /** @type {Columns<'title'|'root'>} Empty unless the build is merged. */
        invocations: columnsOf(data.invocations),
        /** @type {Columns<WorkColumn|'program'|'kind'>} What compilers said of their own time. */
        timings: columnsOf(data.timings),
        /** @type {Columns<'path'|'isSource', 'readerGaps'>} Each reader is given less the one before. */
        files: columnsOf(data.files),
        hasAllReads: Boolean(data.hasAllReads),
        /** @type {Causes} Of a rebuild. */
        causes: columnsOf(data.causes),
        /** @type {Causes} Of the change since an earlier build. */
        changes: columnsOf(data.changes),
        /** @type {{measure: number, sum: number, topDown: Table, bottomUp: Table}[]} */
        flames: data.flames,
    };
}

const {
    exactStrings, answer, build, measures, programs, steps, path, charts, invocations, timings, files,
    hasAllReads, causes, changes, flames,
} = readData();
const strings = exactStrings.map(text => text.replace(/\n/g, '\\n').replace(/\t/g, '\\t'));
const findings = answer.flatMap(block => block.findings || []);

// As enum ending.
const Ending = {UNKNOWN: 0, EXIT: 1, SIGNAL: 2, EXEC: 3, UNFINISHED: 4};
// As enum timing_kind.
const Timing = {PHASE: 0, SPAN: 1, HEADER: 2, TEMPLATE: 3};

/** @param {{length: number}} table */
function indexes(table) {
    return Array.from({length: table.length}, (_, index) => index);
}

/** The gain of each step on the critical path. */
const gains = new Map(indexes(path).map(i => [path.step[i], path.gain[i]]));

/**
 * -1 unless the build has several.
 * @param {number} program
 */
function invocationOf(program) {
    return invocations.length > 1 ? programs.invocation[program] : -1;
}

/** @param {number} file */
function readersOf(file) {
    let reader = 0;

    return files.readerGaps[file].map(gap => reader += gap);
}

/** @param {Work} work @param {number} index */
function endOf(work, index) {
    return work.start[index] + work.wall[index];
}

/** @param {Columns<'ending'|'status'>} work @param {number} index */
function hasFailed(work, index) {
    return work.ending[index] === Ending.SIGNAL ||
        (work.ending[index] === Ending.EXIT && work.status[index] !== 0);
}

/** @param {Finding} finding */
function isFatal({kind}) {
    return kind === 'failed_step' || kind === 'oom_kill';
}

const fatalSteps = new Set(findings.filter(isFatal).map(({step}) => step).filter(step => step >= 0));
const fatalPrograms = new Set(findings.filter(({step}) => step < 0).filter(isFatal).map(f => f.program));

/**
 * Whether it made the build fail. Many failures are routine, as in a configure script.
 * @param {Work} work @param {number} index
 */
function isCulprit(work, index) {
    return work === steps ? fatalSteps.has(index) : work === programs &&
        (fatalSteps.has(programs.step[index]) || fatalPrograms.has(index));
}

/** @param {number} program */
function commandOf(program) {
    return programs.words[program].map(word => exactStrings[word]).join(' ');
}

/**
 * The first index from `low` that passes a test which all later ones pass too; else `high`.
 * @param {number} low @param {number} high @param {(index: number) => boolean} passes
 */
function firstPassing(low, high, passes) {
    while (low < high) {
        const middle = (low + high) >>> 1;
        if (passes(middle))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}
