// search: finds programs and their steps. Each word typed must be in a program's name or command, or
// be the name of a file that it read. A prefix such as "program:" asks for one group exactly.

const searchBox = /** @type {HTMLInputElement} */ (byId('search'));
/** @type {Item[]} The longest first. */
let found = [];
let foundPosition = -1;

/** @param {(path: string) => boolean} isWanted */
function findReaders(isWanted) {
    const readers = new Uint8Array(programs.length);
    const wanted = strings.map(isWanted);

    for (const file of indexes(files).filter(i => wanted[files.path[i]]))
        for (const reader of readersOf(file))
            readers[reader] = 1;
    return readers.map((reads, program) => reads || Number(programs.inputs[program].some(i => wanted[i])));
}

/** @param {string} term */
function findTerm(term) {
    const holds = strings.map(text => text.toLowerCase().includes(term));

    return findReaders(text => `/${text.toLowerCase()}`.endsWith(`/${term}`)).map((reads, program) =>
        reads || Number(holds[programs.name[program]] || programs.words[program].some(word => holds[word])));
}

/** @param {(program: number) => unknown} passes @returns {Item[]} */
function programsThat(passes) {
    return indexes(programs).filter(passes).map(index => ({work: programs, index}));
}

/** @param {Causes} list @param {string} number From 1. @returns {Item[]} */
function stepsOfCause(list, number) {
    return (list.length > 0 && list.steps[Number(number) - 1] || []).map(index => ({work: steps, index}));
}

/** @type {[string, (value: string) => Item[]][]} */
const prefixes = [
    ['program:', name => programsThat(program => strings[programs.programName[program]] === name)],
    ['invocation:', number => programsThat(program => invocationOf(program) + 1 === Number(number))],
    ['cause:', number => stepsOfCause(causes, number)],
    ['change:', number => stepsOfCause(changes, number)],
    ['file:', name => {
        const readers = findReaders(text => text === name || formatPath(text) === name);

        return programsThat(program => readers[program]);
    }],
];

/** @param {string} query */
function findItems(query) {
    const exact = prefixes.find(([prefix]) => query.startsWith(prefix));

    if (exact)
        return exact[1](query.slice(exact[0].length));
    const terms = query.toLowerCase().split(/\s+/).map(findTerm);
    return programsThat(program => terms.every(has => has[program]));
}

/** A step that was found has all its programs marked, and a program its step. */
function markFound() {
    const ofPrograms = new Uint8Array(programs.length);
    const ofSteps = new Uint8Array(steps.length);

    for (const {index} of found.filter(({work}) => work === steps))
        ofSteps[index] = 1;
    indexes(programs).forEach(program => { ofPrograms[program] = ofSteps[programs.step[program]]; });
    for (const {index} of found.filter(({work}) => work === programs)) {
        ofPrograms[index] = 1;
        if (programs.step[index] >= 0)
            ofSteps[programs.step[index]] = 1;
    }
    return new Map().set(programs, ofPrograms).set(steps, ofSteps);
}

/**
 * A scheduler lasts long only because it waits, so it comes after the work.
 * @param {Item} item
 */
function rankOf({work, index}) {
    return work.wall[index] - (work === programs && programs.step[index] < 0 ? buildEnd : 0);
}

/** @param {string} text */
function search(text) {
    const query = text.trim();

    searchBox.value = text;
    found = query ? findItems(query).sort((a, b) => rankOf(b) - rankOf(a)) : [];
    foundPosition = -1;
    view.matches = query ? markFound() : null;
    byId('matches').textContent = query ? `${formatCount(found.length)} found` : '';
    announce('matches');
}

/** @param {1|-1} direction */
function showNextMatch(direction) {
    const count = found.length;

    if (count === 0)
        return;
    foundPosition = direction > 0 ? (foundPosition + 1) % count :
        (Math.max(foundPosition, 0) + count - 1) % count;
    byId('matches').textContent = `${formatCount(foundPosition + 1)} of ${formatCount(count)}`;
    reveal(found[foundPosition].work, found[foundPosition].index);
}

/**
 * Marks them on the whole timeline, and lists them in place of the details.
 * @param {string} query
 */
function showGroup(query) {
    selectItem(null);
    search(query);
    showWholeBuild();
    scrollToPanel('timeline');
}

function clearView() {
    if (byId('side').contains(document.activeElement))
        toggleDetailsFocus();
    selectItem(null);
    if (searchBox.value)
        search('');
}

function startSearch() {
    searchBox.hidden = programs.length === 0;
    searchBox.addEventListener('input', () => {
        selectItem(null);
        search(searchBox.value);
    });
    searchBox.addEventListener('keydown', event => {
        if (event.key === 'Enter') {
            showNextMatch(event.shiftKey ? -1 : 1);
        } else if (event.key === 'Escape') {
            search('');
            canvas.focus();
        }
    });
}
