// address: keeps the view in the URL's fragment, so that it can be sent with the file.

// Browsers refuse to change the address many times a second.
const ADDRESS_DELAY_MS = 150;
let addressTimer = 0;

function fragmentOfView() {
    const fields = new URLSearchParams();

    if (view.from > 0 || view.to < buildEnd)
        fields.set('range', `${Math.round(view.from)}-${Math.round(view.to)}`);
    if (view.selected)
        fields.set(view.selected.work === steps ? 'step' : 'program', String(view.selected.index));
    if (view.companion)
        fields.set('other', String(view.companion.index));
    if (searchBox.value)
        fields.set('search', searchBox.value);
    if (shownTable !== tables[0])
        fields.set('table', shownTable.title || '');
    if (flame.tree > 0 || flame.isBottomUp)
        fields.set('flame', `${flame.tree}-${flame.isBottomUp ? 'up' : 'down'}`);
    flame.names.forEach(name => fields.append('call', name));
    if (flameSearchBox.value)
        fields.set('function', flameSearchBox.value);
    if (flame.chosen)
        fields.set('in', flame.chosen.program);
    return fields.toString();
}

function saveView() {
    clearTimeout(addressTimer);
    addressTimer = setTimeout(() => {
        if (fragmentOfView() !== location.hash.slice(1))
            history.replaceState(null, '', `#${fragmentOfView()}`);
    }, ADDRESS_DELAY_MS);
}

/** @param {Work} work @param {?string} number @returns {?Item} */
function itemNumbered(work, number) {
    return number && /^\d+$/.test(number) && Number(number) < work.length ? {work, index: Number(number)} : null;
}

/** @param {URLSearchParams} fields */
function restoreFlame(fields) {
    const [tree, direction] = (fields.get('flame') || '').split('-');
    const program = fields.get('in');

    flameSearchBox.value = fields.get('function') || '';
    flame.chosen = program ? {program, name: flameSearchBox.value} : null;
    chooseFlame(flames[Number(tree)] ? Number(tree) : 0, direction === 'up', fields.getAll('call'));
}

/** What does not fit this build is ignored. */
function restoreView() {
    const fields = new URLSearchParams(location.hash.slice(1));
    const [, from = 0, to = buildEnd] = (/^(\d+)-(\d+)$/.exec(fields.get('range') || '') || []).map(Number);
    const item = itemNumbered(steps, fields.get('step')) || itemNumbered(programs, fields.get('program'));

    if (tables.length > 0)
        showTable(tables.find(({title}) => title === fields.get('table')) || tables[0]);
    if (flames.length > 0)
        restoreFlame(fields);
    search(fields.get('search') || '');
    selectItem(item, item && itemNumbered(steps, fields.get('other')));
    showRange(from, to - from);
    if (item)
        announce('reveal');
    else if (fields.has('call'))
        scrollToPanel('flame');
}

function startAddress() {
    if (location.hash)
        restoreView();
    addEventListener('hashchange', restoreView);
    for (const change of /** @type {Change[]} */ (['range', 'selection', 'matches', 'panel']))
        onChange(change, saveView);
}
