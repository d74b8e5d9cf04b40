// details: all that is known of the selected step or program, or else the list of what was found.

const LIST_PAGE = 4;
const FOUND_PAGE = 30;
/** @type {?Element} Where the focus was before it came here. */
let focusBefore = null;

/** @param {Work} work @param {number} index */
function workLink(work, index) {
    return linkTo(strings[work.name[index]], () => reveal(work, index));
}

/** @param {Work} work @param {number} index @param {Node|string} [name] */
function timedEntry(work, index, name = workLink(work, index)) {
    return [element('span', 'quiet', formatDuration(work.wall[index])), name];
}

/** @param {number} file An index in `strings`. */
function fileEntry(file) {
    const link = linkTo(formatPath(strings[file]), () => showGroup(`file:${formatPath(strings[file])}`));

    link.title = `${strings[file]}: show its readers`;
    return [link];
}

/**
 * A heading and its first items, with a link to more. Nothing for no items.
 * @template T
 * @param {string} heading @param {T[]} items @param {(item: T) => (Node|string)[]} show
 */
function detailList(heading, items, show, firstCount = LIST_PAGE) {
    const list = element('div', 'list');
    const more = linkTo('Show more', () => extend(FOUND_PAGE * 4));
    /** @param {number} count */
    function extend(count) {
        const shown = list.childElementCount;

        list.append(...items.slice(shown, shown + count).map(item => element('p', '', ...show(item))));
        if (list.childElementCount === items.length && document.activeElement === more)
            byId('side').focus({preventScroll: true});
        more.hidden = list.childElementCount === items.length;
    }

    extend(firstCount);
    return items.length > 0 ? [element('h4', '', `${heading} (${formatCount(items.length)}) `, more), list] : [];
}

/**
 * A step that lacks the measure has the sum or the peak of its programs'.
 * @param {Item} item @param {number[]} members @param {number} measure
 * @returns {[string, string]}
 */
function measureOf({work, index}, members, measure) {
    /** @param {any} table @returns {number[]} */
    const columnIn = table => table[strings[measures.key[measure]]];
    const known = members.map(program => columnIn(programs)[program]).filter(amount => amount >= 0);
    /** @param {number} a @param {number} b */
    const join = (a, b) => measures.isPeak[measure] ? Math.max(a, b) : a + b;
    const amount = columnIn(work) ? columnIn(work)[index] : known.length > 0 ? known.reduce(join) : -1;

    return [strings[measures.label[measure]], cellFormats[strings[measures.type[measure]]](amount)];
}

/** @typedef {[string, Node|string][]} Facts */

/** @param {Item} item @param {number[]} members @returns {Facts} */
function amountsOf({work, index}, members) {
    return [
        ['Status', element('span', hasFailed(work, index) ? 'failed' : '', formatEnding(work, index))],
        ['Start', formatInstant(work.start[index])],
        ['Wall time', formatDuration(work.wall[index])],
        ['CPU time', formatDuration(work.cpu[index])],
        ...indexes(measures).map(measure => measureOf({work, index}, members, measure)),
        work === steps ? ['Weighted time', formatDuration(steps.weighted[index])] :
            ['Process', `${programs.pid[index]}${programs.polled[index] ? ', polled' : ''}`],
    ];
}

/** @param {Item} item @param {number} first Its first program. */
function relationsOf({work, index}, first) {
    const [step, invocation] = [programs.step[first], invocationOf(first)];
    const gain = gains.get(step);
    /** @type {Facts} */
    const facts = [];

    if (invocation >= 0) {
        const root = invocations.root[invocation];

        facts.push(['Invocation', linkTo(strings[invocations.title[invocation]], () => reveal(programs, root))],
            ['Start in it', formatInstant(work.start[index] - programs.start[root])]);
    }
    if (gain !== undefined)
        facts.push(['Critical path', `up to ${formatDuration(gain)} to gain`]);
    if (view.companion)
        facts.push(['Races with', linkTo(strings[steps.name[view.companion.index]],
            () => view.companion && reveal(steps, view.companion.index, {work, index}))]);
    if (work === programs && programs.parent[index] >= 0)
        facts.push(['Started by', workLink(programs, programs.parent[index])]);
    if (work === programs && step >= 0)
        facts.push(['Step', workLink(steps, step)]);
    return facts;
}

/** @param {string} className @param {Facts} facts */
function factList(className, facts) {
    return element('dl', className, ...facts.filter(([, value]) => value !== '?')
        .flatMap(([name, value]) => [element('dt', '', name), element('dd', '', value)]));
}

/** @param {string} heading @param {string} tag @param {string} text */
function copyableText(heading, tag, text) {
    const shown = element(tag, '', text);
    const button = linkTo('Copy', async () => {
        try {
            await navigator.clipboard.writeText(text);
            button.textContent = 'Copied';
        } catch {
            // A page that is served without TLS has no clipboard.
            document.getSelection()?.selectAllChildren(shown);
            button.textContent = 'Press Ctrl-C';
        }
    }, 'copy');

    return [element('h4', '', heading, button), shown];
}

/** @param {string} heading @param {Causes} list @param {string} prefix @param {number} step */
function causeList(heading, list, prefix, step) {
    return detailList(heading, indexes(list).filter(i => list.steps[i].includes(step)), i =>
        [linkTo(strings[list.message[i]], () => showGroup(`${prefix}${i + 1}`), 'link whole')]);
}

/** @param {Set<number>} members @param {string} heading @param {number} kind */
function timingList(members, heading, kind) {
    const own = indexes(timings).filter(i => timings.kind[i] === kind && members.has(timings.program[i]));

    return detailList(heading, own.sort((a, b) => timings.wall[b] - timings.wall[a]),
        i => timedEntry(timings, i, formatPath(strings[timings.name[i]])));
}

/**
 * The steps that it waited for, the last to end first.
 * @param {number} step
 */
function waitedFor(step) {
    return [...steps.after[step]].sort((a, b) => endOf(steps, b) - endOf(steps, a));
}

/** @param {Item} item */
function detailsOf(item) {
    const isStep = item.work === steps;
    const step = isStep ? item.index : programs.step[item.index];
    const first = isStep ? steps.first[step] : item.index;
    const members = isStep ? indexes(programs).filter(i => programs.step[i] === step) : [first];
    const memberSet = new Set(members);
    /** @param {number[][]} lists */
    const filesOf = lists => [...new Set(members.flatMap(program => lists[program]))];
    const sources = indexes(files).filter(i => files.isSource[i] && readersOf(i).some(p => memberSet.has(p)));

    return [
        element('p', 'quiet', isStep ? 'Step' : 'Program'),
        element('h3', '', strings[item.work.name[item.index]]),
        factList('amounts', amountsOf(item, members)),
        factList('', relationsOf(item, first)),
        ...copyableText('Command', 'pre', commandOf(first)),
        ...copyableText('Directory', 'p', exactStrings[programs.cwd[first]] || 'unknown'),
        ...causeList('Ran because', causes, 'cause:', step),
        ...causeList('Changed because', changes, 'change:', step),
        ...detailList('Waited for', step >= 0 ? waitedFor(step) : [], i => timedEntry(steps, i)),
        ...detailList('Wrote', filesOf(programs.outputs), fileEntry),
        ...detailList('Read, of the build’s files', filesOf(programs.inputs), fileEntry),
        ...detailList('Read, of the project’s sources', sources.map(i => files.path[i]), fileEntry),
        ...timingList(memberSet, 'Phases', Timing.PHASE),
        ...timingList(memberSet, 'Costly headers', Timing.HEADER),
        ...timingList(memberSet, 'Costly templates', Timing.TEMPLATE),
        ...detailList('Programs', isStep ? members : [], i => timedEntry(programs, i)),
    ];
}

function foundList() {
    const lacksReads = searchBox.value.startsWith('file:') && !hasAllReads;

    return [
        element('p', 'quiet', 'Search'),
        element('h3', '', searchBox.value),
        element('p', 'quiet', found.length > 0 ? '' : 'Nothing was found. ',
            lacksReads ? 'This page does not have every read of the build.' : ''),
        ...detailList('Found, the longest first', found, ({work, index}) => timedEntry(work, index), FOUND_PAGE),
    ];
}

function toggleDetailsFocus() {
    const side = byId('side');

    if (!side.contains(document.activeElement)) {
        focusBefore = document.activeElement;
        side.focus();
    } else {
        const canReturn = focusBefore instanceof HTMLElement && focusBefore.isConnected;

        (canReturn ? /** @type {HTMLElement} */ (focusBefore) : canvas).focus();
    }
}

function showDetails() {
    const side = byId('side');
    const hadFocus = side.contains(document.activeElement);
    const isEmpty = !view.selected && !view.matches;

    byId('details').replaceChildren(...view.selected ? detailsOf(view.selected) : []);
    byId('found').replaceChildren(...!view.selected && view.matches ? foundList() : []);
    byId('help').hidden = !isEmpty;
    side.classList.toggle('empty', isEmpty);
    document.body.classList.toggle('has-details', !isEmpty);
    side.scrollTop = 0;
    if (hadFocus)
        side.focus({preventScroll: true});
}

function startDetails() {
    onChange('selection', showDetails);
    onChange('matches', showDetails);
    byId('close').addEventListener('click', () => view.selected ? selectItem(null) : search(''));
    showDetails();
}
