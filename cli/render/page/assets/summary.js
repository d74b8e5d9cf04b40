// summary: the top of the page, with the answer's facts, warnings and findings, and its foot.

const LEADING_CAUSES = 3;
const NAMED_INVOCATIONS = 6;

function showTitle() {
    const hosts = build.hosts[0];
    const hasPrograms = programs.length > 0;
    const alone = hasPrograms ? commandOf(0) : charts.length > 0 ? 'Counters only' : 'Empty trace';
    const title = invocations.length > 1 ? `${formatCount(invocations.length)} invocations` : alone;
    const started = new Date(build.startMs[0]).toISOString().slice(0, 19).replace('T', ' ');

    document.title = `${title} · proctrace`;
    byId('title').append(title);
    byId('origin').textContent = [
        hasPrograms && invocations.length === 0 && strings[programs.cwd[0]],
        hosts > 1 ? `${formatCount(hosts)} hosts` : strings[build.host[0]],
        build.startMs[0] > 0 && `${started} UTC`,
    ].filter(Boolean).join(' · ');
    for (const i of invocations.length > 1 ? indexes(invocations).slice(0, NAMED_INVOCATIONS) : [])
        if (invocations.root[i] >= 0)
            byId('origin').append(' · ',
                linkTo(strings[invocations.title[i]], () => reveal(programs, invocations.root[i])));
}

/** @param {Table} facts */
function figuresOf({columns, rows}) {
    return columns.map((column, i) => element('div', '',
        element('b', column.name === 'failed' ? 'failed' : '', formatCell(rows[0][i], column)),
        column.name));
}

/**
 * One that names nothing is about the headers, or about the build and its machine as a whole.
 * @param {Finding} finding
 */
function findingLink({kind, step, otherStep, program}) {
    const headers = tables.find(({title}) => title === 'Headers');

    if (step >= 0 && otherStep >= 0)
        return linkTo('Show both steps', () => reveal(steps, step, {work: steps, index: otherStep}));
    if (step >= 0)
        return linkTo('Show', () => reveal(steps, step));
    if (kind === 'precompile_headers' && headers)
        return linkTo('Show the headers', () => {
            showTable(headers);
            scrollToPanel('tables');
        });
    return programs.length > 0 ? linkTo('Show', () => reveal(programs, Math.max(program, 0))) : '';
}

/** @param {Finding} finding */
function findingEntry(finding) {
    const {message, advice, saving} = finding;

    return element('li', isFatal(finding) ? 'fatal' : '',
        element('span', 'stake', saving > 0 ? `${formatDuration(saving)} at stake` : ''),
        element('p', '', strings[message], ' ', findingLink(finding)),
        element('p', 'quiet', strings[advice]));
}

/** @param {Causes} list @param {string} prefix @param {(cpu: number) => string} formatStake */
function causeEntries(list, prefix, formatStake) {
    return indexes(list).slice(0, LEADING_CAUSES).map(i => {
        const count = list.steps[i].length;

        return element('li', '',
            element('span', 'stake', formatStake(list.cpu[i])),
            element('p', '', strings[list.message[i]].replace(/\.?$/, '. '), count === 0 ? '' :
                linkTo(count === 1 ? 'Show the step' : `Show the ${formatCount(count)} steps`,
                    () => showGroup(`${prefix}${i + 1}`))));
    });
}

/** @param {AnswerBlock} block */
function showBlock({facts, findings, ifNone, warnings = [], notes = []}) {
    if (facts)
        byId('totals').append(...figuresOf(facts));
    if (findings && findings.length > 0)
        byId('findings').append(...findings.map(findingEntry));
    else if (ifNone !== undefined && strings[ifNone])
        byId('findings').append(element('li', 'none', strings[ifNone]));
    byId('warnings').append(...warnings.map(text => element('li', '', `Warning: ${strings[text]}`)));
    byId('footer').append(...notes.map(text => element('p', '', strings[text])));
}

function showSummary() {
    showTitle();
    byId('causes').append(
        ...causeEntries(changes, 'change:', us => `${us < 0 ? '−' : '+'}${formatDuration(Math.abs(us))}`),
        ...causeEntries(causes, 'cause:', us => `rebuilt for ${formatDuration(us)} of CPU`));
    answer.forEach(showBlock);
}
